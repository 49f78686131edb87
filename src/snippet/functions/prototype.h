#pragma once

// What the compiler says about a function in an object's debug information.

#include <elfutils/libdwfl.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace m1pmu {

// A type is read only as far as it is asked about, since types refer to each other without end.
struct Type {
  // A complex number is an Array of two.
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
  std::optional<Dwarf_Die> die;  // past typedefs and qualifiers

  bool is_complex() const;
  bool is_union() const;
  // What it points to, or is an array or a vector of.
  Type element() const;
  // The fields of a record, or the elements of an array or a vector: `most` of them at most.
  std::vector<Member> members(std::size_t most) const;
  // Whether C++ passes it by address whatever its size, because copying it runs code.
  bool is_nontrivial(int depth = 0) const;
};

struct Type::Member {
  Type type;
  std::uint64_t bit_offset = 0;
  std::uint64_t bits = 0;  // of a bit-field
  std::uint64_t stated_alignment = 0;
};

struct Prototype {
  std::string text;  // "long sum(const long *a, long n)"
  Type result;
  std::vector<Type> parameters;
  bool variadic = false;
  bool lost_a_parameter = false;  // the optimiser left one of them with no place in the code
  std::shared_ptr<void> owner;    // of what the types are read from
};

// Nothing if the object has no debug information with types. `symbol` is an index into its symbols.
std::optional<Prototype> read_prototype(const std::string& object, std::size_t symbol);

}  // namespace m1pmu
