#include "snippet/object/linker.h"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <deque>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "snippet/object/function_symbols.h"
#include "snippet/object/input_section.h"

namespace m1pmu {
namespace {

// With the code and the constants, it fits the room between two programs.
constexpr std::uint64_t kWritableDataBytes = 768 * kMiB;
constexpr std::uint64_t kGotSlotBytes = 8;
constexpr std::uint32_t kRelocationPlt32 = 314;  // newer than some <elf.h>

// What a relocation refers to in place of its symbol.
enum class Indirection {
  None,
  GotSlot,         // a slot that holds the symbol's address
  GotOffset,       // the same slot, as an offset into the GOT
  ThreadOffset,    // the symbol's offset from the thread pointer
  ThreadSlot,      // a slot that holds that offset
  ThreadResolver,  // two slots: a function that returns the second, and that offset
};

struct IndirectRule {
  std::uint32_t type;
  Indirection through;
  std::uint32_t applied_as;
};

// From Arm's "ELF for the Arm 64-bit Architecture". No code is rewritten to skip the GOT, so the
// instructions that are counted are those of the object file.
constexpr auto kIndirectRules = std::to_array<IndirectRule>({
    {kRelocationPlt32, Indirection::None, R_AARCH64_PREL32},
    {R_AARCH64_ADR_GOT_PAGE, Indirection::GotSlot, R_AARCH64_ADR_PREL_PG_HI21},
    {R_AARCH64_LD64_GOT_LO12_NC, Indirection::GotSlot, R_AARCH64_LDST64_ABS_LO12_NC},
    {R_AARCH64_GOT_LD_PREL19, Indirection::GotSlot, R_AARCH64_LD_PREL_LO19},
    {R_AARCH64_LD64_GOTPAGE_LO15, Indirection::GotOffset, R_AARCH64_LD64_GOTPAGE_LO15},
    {R_AARCH64_TLSLE_ADD_TPREL_HI12, Indirection::ThreadOffset, R_AARCH64_TLSLE_ADD_TPREL_HI12},
    {R_AARCH64_TLSLE_ADD_TPREL_LO12, Indirection::ThreadOffset, R_AARCH64_ADD_ABS_LO12_NC},
    {R_AARCH64_TLSLE_ADD_TPREL_LO12_NC, Indirection::ThreadOffset, R_AARCH64_ADD_ABS_LO12_NC},
    {R_AARCH64_TLSLE_LDST8_TPREL_LO12_NC, Indirection::ThreadOffset, R_AARCH64_LDST8_ABS_LO12_NC},
    {R_AARCH64_TLSLE_LDST16_TPREL_LO12_NC, Indirection::ThreadOffset, R_AARCH64_LDST16_ABS_LO12_NC},
    {R_AARCH64_TLSLE_LDST32_TPREL_LO12_NC, Indirection::ThreadOffset, R_AARCH64_LDST32_ABS_LO12_NC},
    {R_AARCH64_TLSLE_LDST64_TPREL_LO12_NC, Indirection::ThreadOffset, R_AARCH64_LDST64_ABS_LO12_NC},
    {R_AARCH64_TLSLE_LDST128_TPREL_LO12_NC, Indirection::ThreadOffset,
     R_AARCH64_LDST128_ABS_LO12_NC},
    {R_AARCH64_TLSLE_MOVW_TPREL_G2, Indirection::ThreadOffset, R_AARCH64_MOVW_UABS_G2_NC},
    {R_AARCH64_TLSLE_MOVW_TPREL_G1, Indirection::ThreadOffset, R_AARCH64_MOVW_UABS_G1_NC},
    {R_AARCH64_TLSLE_MOVW_TPREL_G1_NC, Indirection::ThreadOffset, R_AARCH64_MOVW_UABS_G1_NC},
    {R_AARCH64_TLSLE_MOVW_TPREL_G0_NC, Indirection::ThreadOffset, R_AARCH64_MOVW_UABS_G0_NC},
    {R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21, Indirection::ThreadSlot, R_AARCH64_ADR_PREL_PG_HI21},
    {R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC, Indirection::ThreadSlot, R_AARCH64_LDST64_ABS_LO12_NC},
    {R_AARCH64_TLSIE_LD_GOTTPREL_PREL19, Indirection::ThreadSlot, R_AARCH64_LD_PREL_LO19},
    {R_AARCH64_TLSDESC_ADR_PAGE21, Indirection::ThreadResolver, R_AARCH64_ADR_PREL_PG_HI21},
    {R_AARCH64_TLSDESC_ADR_PREL21, Indirection::ThreadResolver, R_AARCH64_ADR_PREL_LO21},
    {R_AARCH64_TLSDESC_LD_PREL19, Indirection::ThreadResolver, R_AARCH64_LD_PREL_LO19},
    {R_AARCH64_TLSDESC_LD64_LO12, Indirection::ThreadResolver, R_AARCH64_LDST64_ABS_LO12_NC},
    {R_AARCH64_TLSDESC_ADD_LO12, Indirection::ThreadResolver, R_AARCH64_ADD_ABS_LO12_NC},
});

// An offset into a section, or without a section a plain number.
struct LinkPlace {
  InputSection* section = nullptr;
  std::uint64_t offset = 0;

  auto operator<=>(const LinkPlace&) const = default;
};

struct LinkReference {
  LinkPlace from;
  std::uint32_t type;
  LinkPlace to;
  bool as_offset = false;  // it wants the target's offset in its piece, and not its address
};

class Linker {
 public:
  Linker(const ElfObject& object, const SymbolLibrary& library, const std::string& file)
      : object_(object), library_(library), file_(file) {}

  LinkedFunctions link(std::span<const ElfSymbol* const> functions, Constructors constructors) && {
    std::vector<LinkPlace> entries;
    entries.reserve(functions.size());
    for (const ElfSymbol* function : functions)
      entries.push_back(need(defined(object_, *function)));
    follow_references();
    const std::vector<LinkPlace> starters =
        constructors == Constructors::Load ? need_constructors() : std::vector<LinkPlace>();
    follow_references();
    lay_out();
    for (const LinkPlace& entry : entries) linked_.entries.push_back(offset_of(entry));
    for (const LinkPlace& entry : starters) linked_.constructors.push_back(offset_of(entry));
    for (const LinkReference& reference : references_) add_relocation(reference);
    return std::move(linked_);
  }

 private:
  [[noreturn]] void fail(std::string message, ErrorKind kind = ErrorKind::Assembly) const {
    throw Error(kind, std::move(message), file_);
  }

  InputSection& input(const ElfObject& object, const ElfSection& section) {
    const auto [found, fresh] = loaded_.try_emplace(&section);
    if (!fresh) return *found->second;
    if (indexed_.insert(&object).second) {
      for (const ElfSymbol& symbol : object.symbols) {
        if (symbol.section >= object.sections.size()) continue;
        symbols_in_[&object.sections[symbol.section]].push_back(&symbol);
      }
    }
    found->second = &inputs_.emplace_back(object, section, symbols_in_[&section]);
    return *found->second;
  }

  LinkPlace defined(const ElfObject& object, const ElfSymbol& symbol) {
    if (symbol.section == SHN_ABS) return {nullptr, symbol.value};
    if (symbol.section == SHN_COMMON) {  // its value is its alignment
      const ElfSection room{symbol.name, true, symbol.size, symbol.value,
                            {},          {},   SHT_NOBITS,  SHF_WRITE};
      return {&input(object, common_.try_emplace(&symbol, room).first->second), 0};
    }
    if (symbol.section >= object.sections.size() || !object.sections[symbol.section].loaded) {
      fail(fmt::format("{} is in a section that cannot be loaded", quote(symbol.name)));
    }
    if (symbol.type == STT_GNU_IFUNC) {
      fail(fmt::format("{} is chosen when a program starts (an ifunc); call one of its versions",
                       quote(demangled(symbol.name))));
    }
    return {&input(object, object.sections[symbol.section]), symbol.value};
  }

  std::optional<LinkPlace> from_library(const std::string& name) {
    const ElfObject& library = library_();
    for (const ElfSymbol& symbol : library.symbols) {
      if (symbol.name != name || symbol.section == SHN_UNDEF) continue;
      linked_.supplied.insert(name);
      return defined(library, symbol);
    }
    return std::nullopt;
  }

  LinkPlace library_routine(const std::string& name) {
    const std::optional<LinkPlace> found = from_library(name);
    if (!found) fail(fmt::format("{} is not defined", quote(name)));
    return need(*found);
  }

  LinkPlace resolve(InputSection& from, const ElfRelocation& relocation) {
    const ElfSymbol& symbol = from.object().symbols[relocation.symbol];
    if (relocation.symbol == STN_UNDEF) return {};
    if (symbol.section != SHN_UNDEF) return defined(from.object(), symbol);
    if (symbol.name == "_GLOBAL_OFFSET_TABLE_") return {&got(), 0};
    // The descriptions of C++ classes point to these, and only dynamic_cast and throw look there.
    if (symbol.name.starts_with("_ZTVN10__cxxabiv1")) return {};
    if (const std::optional<LinkPlace> supplied = from_library(symbol.name)) return *supplied;
    if (symbol.binding == STB_WEAK) {
      const bool branch =
          relocation.type == R_AARCH64_CALL26 || relocation.type == R_AARCH64_JUMP26;
      return branch ? library_routine("undefined_weak_function") : LinkPlace{};
    }
    const ElfSymbol* user = from.part_at(relocation.offset).symbol;
    fail(
        fmt::format("{} is undefined, and {} needs it; no library is loaded, so define it in the "
                    "file, or join it to the object with 'ld -r'",
                    quote(demangled(symbol.name)),
                    quote(user != nullptr ? demangled(user->name) : from.section().name)));
  }

  LinkPlace need(LinkPlace place) {
    if (place.section == nullptr) return place;
    InputSection::Part& part = place.section->part_at(place.offset);
    if (!std::exchange(part.needed, true)) unread_.emplace_back(place.section, &part);
    return place;
  }

  void follow_references() {
    for (; !unread_.empty(); unread_.pop_front()) {
      const auto [section, part] = unread_.front();
      for (const std::uint64_t offset : section->direct_references(*part)) need({section, offset});
      for (const ElfRelocation& relocation : section->relocations_of(*part)) {
        follow(*section, relocation);
      }
    }
  }

  void follow(InputSection& from, const ElfRelocation& relocation) {
    if (relocation.type == R_AARCH64_NONE || relocation.type == R_AARCH64_TLSDESC_CALL) return;
    LinkPlace to = resolve(from, relocation);
    // An addend may point past a symbol's own part, as &table[-1] does.
    if (from.object().symbols[relocation.symbol].type != STT_SECTION) need(to);
    to.offset += relocation.addend;
    need(to);
    const auto* rule =
        std::find_if(kIndirectRules.begin(), kIndirectRules.end(),
                     [&](const IndirectRule& each) { return each.type == relocation.type; });
    const auto [type, through, applied_as] =
        rule != kIndirectRules.end() ? *rule : IndirectRule{{}, Indirection::None, relocation.type};
    linked_.uses_thread_pointer |= through >= Indirection::ThreadOffset;
    if (through != Indirection::None && through != Indirection::ThreadOffset) {
      to = got_slot(to, through == Indirection::GotOffset ? Indirection::GotSlot : through);
    }
    references_.push_back(
        {{&from, relocation.offset},
         applied_as,
         to,
         through == Indirection::GotOffset || through == Indirection::ThreadOffset});
  }

  InputSection& got() { return input(object_, got_section_); }

  LinkPlace got_slot(LinkPlace target, Indirection kind) {
    const auto [slot, fresh] = got_slots_.try_emplace({target, kind}, got_section_.size);
    const auto add_slot = [&](LinkPlace content, bool as_offset) {
      references_.push_back({{&got(), got_section_.size}, R_AARCH64_ABS64, content, as_offset});
      got_section_.size += kGotSlotBytes;
    };
    if (fresh && kind == Indirection::ThreadResolver)
      add_slot(library_routine("tls_offset"), false);
    if (fresh) add_slot(target, kind != Indirection::GotSlot);
    return {&got(), slot->second};
  }

  std::vector<LinkPlace> need_constructors() {
    std::vector<LinkPlace> constructors;
    const auto writable = [](const InputSection& input) { return input.piece() == Piece::Data; };
    if (std::none_of(inputs_.begin(), inputs_.end(), writable)) return constructors;
    // ".init_array.00101" runs before ".init_array.00102", and the plain name comes last.
    std::multimap<std::string, const ElfSection*> lists;
    for (const ElfSection& section : object_.sections) {
      if (section.type == SHT_INIT_ARRAY) lists.emplace(section.name + '~', &section);
    }
    for (const auto& [order, section] : lists) {
      InputSection list(object_, *section, {});
      for (const ElfRelocation& relocation : list.relocations_of(list.part_at(0))) {
        LinkPlace place = resolve(list, relocation);
        place.offset += relocation.addend;
        if (place.section == nullptr || place.section->piece() != Piece::Support) continue;
        constructors.push_back(need(place));
      }
    }
    return constructors;
  }

  // Sections lie in the order in which they were reached, which is the same from whichever
  // assembler. The GOT and thread-local data come first, where short offsets reach them, and
  // writable zeros last, where they need no room until they are mapped.
  void lay_out() {
    const auto rank = [&](const InputSection* input) {
      if (&input->section() == &got_section_ || input->is_thread_local()) return 0;
      return input->piece() == Piece::Data && input->is_all_zero() ? 2 : 1;
    };
    std::vector<InputSection*> order;
    order.reserve(inputs_.size());
    for (InputSection& input : inputs_) order.push_back(&input);
    std::stable_sort(order.begin(), order.end(),
                     [&](auto* a, auto* b) { return rank(a) < rank(b); });
    for (InputSection* input : order) place(*input, rank(input) == 2);
  }

  void place(InputSection& input, bool as_zeros) {
    const ElfSection& section = input.section();
    PieceCode& piece = linked_.code[input.piece()];
    if (section.alignment > limits::kAlignmentBytes) {
      fail(fmt::format("the alignment of {} is past the limit of {}", quote(section.name),
                       format_bytes(limits::kAlignmentBytes)),
           ErrorKind::Limit);
    }
    const std::uint64_t alignment = std::bit_ceil(std::max(section.alignment, kWordBytes));
    const std::uint64_t offset = (piece.bytes() + piece.zero_bytes + alignment - 1) & -alignment;
    constexpr std::uint64_t kThreadLocalBytes = 16 * kMiB;  // what the usual two adds reach
    std::uint64_t limit = as_zeros ? kWritableDataBytes : limits::kCodeBytes;
    if (input.is_thread_local()) limit = kThreadLocalBytes;
    if (section.size > limit || offset + section.size > limit) {
      fail(fmt::format("with {}, the function's own {} is past the limit of {}; pass large arrays "
                       "as 'mem' arguments",
                       quote(section.name), input.piece() == Piece::Support ? "code" : "data",
                       format_bytes(limit)),
           ErrorKind::Limit);
    }
    piece.alignment = std::max(piece.alignment, alignment);
    offsets_[&input] = offset;
    if (as_zeros) {
      piece.zero_bytes = offset + section.size - piece.bytes();
      return;
    }
    piece.words.resize((offset + section.size + kWordBytes - 1) / kWordBytes);
    input.copy_to(piece, offset);
  }

  std::uint64_t offset_of(LinkPlace place) const {
    return (place.section != nullptr ? offsets_.at(place.section) : 0) + place.offset;
  }

  void add_relocation(const LinkReference& reference) {
    const bool is_number = reference.as_offset || reference.to.section == nullptr;
    linked_.code[reference.from.section->piece()].relocations.push_back(
        {offset_of(reference.from), reference.type,
         is_number ? std::nullopt : std::optional(reference.to.section->piece()),
         offset_of(reference.to)});
  }

  const ElfObject& object_;
  const SymbolLibrary& library_;
  const std::string& file_;
  LinkedFunctions linked_;

  std::set<const ElfObject*> indexed_;
  std::map<const ElfSection*, std::vector<const ElfSymbol*>> symbols_in_;
  std::map<const ElfSymbol*, ElfSection> common_;
  ElfSection got_section_{".got", true, 0, kGotSlotBytes};
  std::map<std::pair<LinkPlace, Indirection>, std::uint64_t> got_slots_;

  std::deque<InputSection> inputs_;
  std::map<const ElfSection*, InputSection*> loaded_;
  std::map<const InputSection*, std::uint64_t> offsets_;
  std::deque<std::pair<InputSection*, const InputSection::Part*>> unread_;
  std::vector<LinkReference> references_;
};

}  // namespace

LinkedFunctions link_functions(const ElfObject& object, std::span<const ElfSymbol* const> functions,
                               Constructors constructors, const SymbolLibrary& library,
                               const std::string& file) {
  return Linker(object, library, file).link(functions, constructors);
}

}  // namespace m1pmu
