#include "snippet/functions/prototype.h"

#include <dwarf.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/limits.h"

namespace m1pmu {
namespace {

std::optional<Dwarf_Word> die_number(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  const bool found = dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &value) == 0;
  return found ? std::optional(value) : std::nullopt;
}

std::string die_text(Dwarf_Die die, unsigned name = DW_AT_name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
  return text != nullptr ? text : "";
}

std::optional<Dwarf_Die> die_reference(Dwarf_Die die, unsigned name = DW_AT_type) {
  Dwarf_Attribute attribute;
  const bool found =
      dwarf_formref_die(dwarf_attr_integrate(&die, name, &attribute), &die) != nullptr;
  return found ? std::optional(die) : std::nullopt;
}

bool die_has(Dwarf_Die die, unsigned name) { return dwarf_hasattr_integrate(&die, name) != 0; }
int die_tag(Dwarf_Die die) { return dwarf_tag(&die); }

std::vector<Dwarf_Die> die_children(Dwarf_Die die) {
  std::vector<Dwarf_Die> children;
  for (int end = dwarf_child(&die, &die); end == 0; end = dwarf_siblingof(&die, &die)) {
    children.push_back(die);
  }
  return children;
}

std::string type_name(std::optional<Dwarf_Die> die, int depth = 0) {
  if (!die || depth > limits::kNesting) return "void";
  if (std::string name = die_text(*die); !name.empty()) return name;
  if (die_tag(*die) == DW_TAG_subroutine_type) return "function";
  if (!die_has(*die, DW_AT_type) && die_has(*die, DW_AT_decl_line)) return "struct {...}";
  const std::string inner = type_name(die_reference(*die), depth + 1);
  const bool is_pointer = inner.ends_with('*');
  static const std::map<int, std::string> suffixes = {{DW_TAG_pointer_type, "*"},
                                                      {DW_TAG_reference_type, "&"},
                                                      {DW_TAG_rvalue_reference_type, "&&"}};
  if (suffixes.contains(die_tag(*die)))
    return inner + (is_pointer ? "" : " ") + suffixes.at(die_tag(*die));
  if (die_tag(*die) == DW_TAG_array_type) return inner + "[]";
  if (die_tag(*die) == DW_TAG_volatile_type && !is_pointer) return "volatile " + inner;
  return die_tag(*die) == DW_TAG_const_type && !is_pointer ? "const " + inner : inner;
}

Type::Kind kind_of_type(Dwarf_Die die) {
  using enum Type::Kind;
  const Dwarf_Word encoding = die_number(die, DW_AT_encoding).value_or(DW_ATE_signed);
  switch (die_tag(die)) {
    case DW_TAG_pointer_type:
      return Pointer;
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
      return Reference;
    case DW_TAG_array_type:
      return die_has(die, DW_AT_GNU_vector) ? Vector : Array;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
      return Record;
    case DW_TAG_base_type:
    case DW_TAG_enumeration_type:
      if (encoding == DW_ATE_float) return Float;
      if (encoding == DW_ATE_complex_float) return Array;
      if (encoding == DW_ATE_boolean) return Bool;
      return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char ? Signed : Unsigned;
    default:
      return Void;
  }
}

Type type_of(Dwarf_Die owner) {
  std::optional<Dwarf_Die> die = die_reference(owner);
  Type type{.name = type_name(die)};
  if (!die || dwarf_peel_type(&*die, &*die) != 0) return type;
  type.die = die_reference(*die, DW_AT_signature).value_or(*die);
  type.kind = kind_of_type(*type.die);
  dwarf_aggregate_size(&*type.die, &type.bytes);
  return type;
}

std::vector<Dwarf_Die> parameters_of(Dwarf_Die function) {
  std::vector<Dwarf_Die> parameters;
  for (const Dwarf_Die& child : die_children(function)) {
    const bool is_pack = die_tag(child) == DW_TAG_GNU_formal_parameter_pack;
    for (const Dwarf_Die& one : is_pack ? die_children(child) : std::vector{child}) {
      if (die_tag(one) == DW_TAG_formal_parameter) parameters.push_back(one);
    }
  }
  return parameters;
}

// Whether prototypes can be taken from this compilation unit. With -g1 or -gline-tables-only every
// function seems to have no parameters, and some languages do not pass arguments as C does.
bool describes_types(Dwarf_Die unit) {
  constexpr std::array kOtherConventions = {DW_LANG_Mips_Assembler, DW_LANG_Go,
                                            DW_LANG_Fortran90,      DW_LANG_Fortran95,
                                            DW_LANG_Fortran03,      DW_LANG_Fortran08};
  return std::ranges::count(kOtherConventions, dwarf_srclang(&unit)) == 0 &&
         std::ranges::any_of(die_children(unit), [](Dwarf_Die child) {
           return die_tag(child) != DW_TAG_subprogram || die_has(child, DW_AT_prototyped);
         });
}

// Finds a function's debug entry by both name and address, since either alone can fail. A function
// that was merged with an identical one has no address, and an alias has no entry under its own
// name.
struct FunctionSearch {
  std::string name;
  Dwarf_Addr address = 0;
  std::optional<Dwarf_Die> best;
  int best_score = 0;

  static int consider(Dwarf_Die* function, void* self) {
    auto& search = *static_cast<FunctionSearch*>(self);
    const std::string linkage = die_text(*function, DW_AT_linkage_name);
    const bool named = (linkage.empty() ? die_text(*function) : linkage) == search.name;
    const int score = (dwarf_haspc(function, search.address) == 1 ? 1 : 0) + (named ? 2 : 0);
    if (score > search.best_score)
      std::tie(search.best, search.best_score) = std::pair(*function, score);
    return DWARF_CB_OK;
  }
};

Prototype prototype_of(Dwarf_Die code, bool is_c) {
  const Dwarf_Die declared = die_reference(code, DW_AT_abstract_origin).value_or(code);
  Prototype prototype{.result = type_of(declared)};
  const auto declaration = [](const Type& type, const std::string& name) {
    return type.name +
           (name.empty() || type.name.ends_with('*') || type.name.ends_with('&') ? "" : " ") + name;
  };
  std::vector<std::string> texts;
  for (const Dwarf_Die& parameter : parameters_of(declared)) {
    Type& type = prototype.parameters.emplace_back(type_of(parameter));
    texts.push_back(declaration(type, die_text(parameter)));
    // A definition in the style of K&R takes a float as a double.
    if (is_c && !die_has(declared, DW_AT_prototyped) && type.kind == Type::Kind::Float) {
      type.bytes = std::max<std::uint64_t>(type.bytes, sizeof(double));
    }
  }
  prototype.variadic =
      std::ranges::count(die_children(declared), DW_TAG_unspecified_parameters, die_tag) != 0;
  if (prototype.variadic) texts.emplace_back("...");
  prototype.lost_a_parameter = die_number(code, DW_AT_calling_convention) == DW_CC_nocall ||
                               std::ranges::any_of(parameters_of(code), [](Dwarf_Die one) {
                                 return !die_has(one, DW_AT_location);
                               });
  prototype.text = fmt::format("{}({})", declaration(prototype.result, die_text(declared)),
                               texts.empty() ? "void" : fmt::to_string(fmt::join(texts, ", ")));
  return prototype;
}

}  // namespace

bool Type::is_complex() const {
  return kind == Kind::Array && die && die_tag(*die) == DW_TAG_base_type;
}

bool Type::is_union() const { return die && die_tag(*die) == DW_TAG_union_type; }

Type Type::element() const {
  if (is_complex()) return {Kind::Float, bytes / 2, name};
  return die ? type_of(*die) : Type{};
}

std::vector<Type::Member> Type::members(std::size_t most) const {
  std::vector<Member> members;
  if (kind != Kind::Record) {
    const Type each = element();
    while (each.bytes != 0 && members.size() < std::min<std::uint64_t>(most, bytes / each.bytes)) {
      members.push_back({each, 8 * each.bytes * members.size()});
    }
    return members;
  }
  for (const Dwarf_Die& child : die_children(die.value())) {
    const bool is_field = die_tag(child) == DW_TAG_member && !die_has(child, DW_AT_declaration);
    if ((!is_field && die_tag(child) != DW_TAG_inheritance) || members.size() == most) continue;
    Member member{type_of(child), 8 * die_number(child, DW_AT_data_member_location).value_or(0),
                  die_number(child, DW_AT_bit_size).value_or(0),
                  die_number(child, DW_AT_alignment).value_or(0)};
    member.bit_offset += die_number(child, DW_AT_data_bit_offset).value_or(0);
    // The older attribute DW_AT_bit_offset counts from the most significant bit of the field's
    // storage unit.
    if (const auto from_top = die_number(child, DW_AT_bit_offset)) {
      member.bit_offset += 8 * member.type.bytes - *from_top - member.bits;
    }
    if (is_field || !member.type.die || member.type.bytes > 1) members.push_back(std::move(member));
  }
  return members;
}

// Clang records this in DW_AT_calling_convention. For GCC it is inferred from anything virtual, or
// from a destructor or a copy constructor that the programmer wrote.
bool Type::is_nontrivial(int depth) const {
  if (kind != Kind::Record || depth > limits::kNesting) return false;
  if (const auto how = die_number(die.value(), DW_AT_calling_convention))
    return how == DW_CC_pass_by_reference;
  const auto runs_code = [&](Dwarf_Die child) {
    if (die_has(child, DW_AT_virtuality)) return true;
    if (die_tag(child) == DW_TAG_member || die_tag(child) == DW_TAG_inheritance) {
      return !die_has(child, DW_AT_declaration) && type_of(child).is_nontrivial(depth + 1);
    }
    if (die_tag(child) != DW_TAG_subprogram || die_has(child, DW_AT_artificial) ||
        die_has(child, DW_AT_deleted) ||
        die_number(child, DW_AT_defaulted) == DW_DEFAULTED_in_class) {
      return false;
    }
    const std::string own = die_text(*die);
    const std::vector<Dwarf_Die> parameters = parameters_of(child);
    return die_text(child).starts_with('~') ||
           (die_text(child) == own.substr(0, own.find('<')) && parameters.size() == 2 &&
            type_of(parameters[1]).element().name.ends_with(own));
  };
  return std::ranges::any_of(die_children(*die), runs_code);
}

std::optional<Prototype> read_prototype(const std::string& object, std::size_t symbol) {
  // Read only the object itself. Never follow a link to a separate debug file, or ask a debuginfod
  // server.
  static const Dwfl_Callbacks callbacks = {.find_debuginfo = [](auto...) { return -1; },
                                           .section_address = dwfl_offline_section_address};
  struct Reader {
    std::string bytes;  // libdw applies the relocations to this copy
    std::unique_ptr<Dwfl, void (*)(Dwfl*)> session{dwfl_begin(&callbacks), dwfl_end};
  };
  const auto reader = std::make_shared<Reader>(Reader{object});
  Dwfl_Module* module = dwfl_report_offline_memory(reader->session.get(), "", "",
                                                   reader->bytes.data(), object.size());
  dwfl_report_end(reader->session.get(), nullptr, nullptr);
  GElf_Sym entry;
  GElf_Addr address = 0;
  const char* name = module == nullptr
                         ? nullptr
                         : dwfl_module_getsym_info(module, static_cast<int>(symbol), &entry,
                                                   &address, nullptr, nullptr, nullptr);
  if (name == nullptr) return std::nullopt;
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;) {
    FunctionSearch search{name, address - bias};
    if (describes_types(*unit)) dwarf_getfuncs(unit, FunctionSearch::consider, &search, 0);
    if (!search.best) continue;
    constexpr std::array kC = {DW_LANG_C89, DW_LANG_C, DW_LANG_C99, DW_LANG_C11};
    Prototype prototype =
        prototype_of(*search.best, std::ranges::count(kC, dwarf_srclang(unit)) != 0);
    prototype.owner = reader;
    return prototype;
  }
  return std::nullopt;
}

}  // namespace m1pmu
