#pragma once

// A function's prototype, read from the debug information that the compiler wrote. So a source file
// and an object take the same path, and an object needs no compiler.

#include <elfutils/libdwfl.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace m1pmu {

// A DWARF type. Its members and its element type are read on demand, since types can refer to each
// other in cycles.
struct Type {
  // A complex number is an Array of two Floats.
  enum class Kind {
    Void,
    Signed,
    Unsigned,
    Bool,
    Float,
    Pointer,
    Reference,
    Vector,
    Array,
    Record
  };
  struct Member;

  Kind kind = Kind::Void;
  std::uint64_t bytes = 0;
  std::string name;
  std::optional<Dwarf_Die> die;  // with typedefs and qualifiers removed

  bool is_complex() const;
  bool is_union() const;
  // The type that it points to, or the type of its elements if it is an array or a vector.
  Type element() const;
  // The fields of a record, or the elements of an array or a vector, up to `most` of them.
  std::vector<Member> members(std::size_t most) const;
  // Whether C++ passes it by address whatever its size, because copying it runs code.
  bool is_nontrivial(int depth = 0) const;
};

struct Type::Member {
  Type type;
  std::uint64_t bit_offset = 0;
  std::uint64_t bits = 0;  // the width of a bit-field, or else 0
  std::uint64_t stated_alignment = 0;
};

struct Prototype {
  std::string text;  // "long sum(const long *a, long n)"
  Type result;
  std::vector<Type> parameters;
  bool variadic = false;
  bool lost_a_parameter = false;  // the optimiser removed a parameter from the compiled code
  std::shared_ptr<void> owner;    // keeps alive the debug information that the types refer to
};

// The prototype of the function at index `symbol` of the object's symbol table. Returns nothing if
// the object has no debug information with types.
std::optional<Prototype> read_prototype(const std::string& object, std::size_t symbol);

}  // namespace m1pmu
