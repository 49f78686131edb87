#include "snippet/object/input_section.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

#include "isa/instruction.h"
#include "isa/words.h"
#include "snippet/object/function_symbols.h"

namespace m1pmu {
namespace {

// The distance in bytes from an adr to its label.
std::optional<std::int64_t> adr_distance(std::uint32_t word) {
  if ((word & 0x9f000000) != 0x10000000) return std::nullopt;
  const std::int64_t words = static_cast<std::int32_t>(word << 8) >> 13;
  return words * 4 + (word >> 29 & 3);
}

}  // namespace

InputSection::InputSection(const ElfObject& object, const ElfSection& section,
                           std::span<const ElfSymbol* const> symbols)
    : object_(object), section_(section), relocations_(section.relocations) {
  std::stable_sort(relocations_.begin(), relocations_.end(),
                   [](const auto& a, const auto& b) { return a.offset < b.offset; });
  parts_.push_back({0, section.size});
  if (piece() != Piece::Support) return;
  std::vector<const ElfSymbol*> labels;
  for (const ElfSymbol* symbol : symbols) {
    if (is_code_label(object, *symbol)) labels.push_back(symbol);
    // Clang numbers the marks: "$d.1".
    const bool data = symbol->name.starts_with("$d");
    if (symbol->value < section.size && (data || symbol->name.starts_with("$x"))) {
      data_from_[symbol->value] = data;
    }
  }
  divide(std::move(labels));
}

void InputSection::divide(std::vector<const ElfSymbol*> labels) {
  std::stable_sort(labels.begin(), labels.end(), [](const ElfSymbol* a, const ElfSymbol* b) {
    return std::tie(a->value, b->size) < std::tie(b->value, a->size);
  });
  for (const ElfSymbol* label : labels) {
    Part& last = parts_.back();
    const std::uint64_t into = label->value - last.begin;
    if (last.symbol != nullptr && into < std::max<std::uint64_t>(last.symbol->size, 1)) continue;
    if (into == 0) {
      last.symbol = label;
    } else {
      last.end = label->value;
      parts_.push_back({label->value, section_.size, label});
    }
  }
}

Piece InputSection::piece() const {
  if ((section_.flags & SHF_EXECINSTR) != 0) return Piece::Support;
  return (section_.flags & (SHF_WRITE | SHF_TLS)) != 0 ? Piece::Data : Piece::Constants;
}

bool InputSection::is_thread_local() const { return (section_.flags & SHF_TLS) != 0; }

bool InputSection::is_data(std::uint64_t offset) const {
  const auto after = data_from_.upper_bound(offset);
  return after != data_from_.begin() && std::prev(after)->second;
}

InputSection::Part& InputSection::part_at(std::uint64_t offset) {
  if (static_cast<std::int64_t>(offset) < 0) return parts_.front();
  return *std::prev(std::partition_point(parts_.begin(), parts_.end(),
                                         [&](const Part& part) { return part.begin <= offset; }));
}

std::span<const ElfRelocation> InputSection::relocations_of(const Part& part) const {
  const auto first_from = [&](std::uint64_t offset) {
    return std::partition_point(relocations_.begin(), relocations_.end(),
                                [&](const ElfRelocation& one) { return one.offset < offset; });
  };
  return {first_from(part.begin), first_from(part.end)};
}

std::vector<std::uint64_t> InputSection::direct_references(const Part& part) const {
  std::vector<std::uint64_t> targets;
  if (piece() != Piece::Support || is_all_zero()) return targets;
  // A function of a stated size ends there, even if it ends in a call that never returns.
  const bool sized = part.symbol != nullptr && part.symbol->size != 0;
  bool runs_on = true;
  std::uint64_t offset = part.begin;
  for (const std::uint32_t word : to_words(section_.bytes.substr(offset, part.end - offset))) {
    const std::uint64_t at = std::exchange(offset, offset + kWordBytes);
    if (word == kNopWord || word == 0) continue;
    for (const auto& distance :
         {direct_branch_offset(word), literal_offset(word), adr_distance(word)}) {
      if (distance && !is_data(at)) targets.push_back(at + *distance);
    }
    if (sized) continue;
    const BranchKind branch = decode(word).branch;
    runs_on = branch != BranchKind::Jump && branch != BranchKind::Return;
  }
  if (runs_on && !sized) targets.push_back(part.end);
  return targets;
}

void InputSection::copy_to(PieceCode& piece, std::uint64_t offset) const {
  if (is_all_zero()) return;
  const std::span bytes = std::as_writable_bytes(std::span(piece.words));
  for (const Part& part : parts_) {
    if (!part.needed) continue;
    std::memcpy(&bytes[offset + part.begin], &section_.bytes[part.begin], part.end - part.begin);
    piece.symbols[offset + part.begin] =
        part.symbol != nullptr ? demangled(part.symbol->name) : section_.name;
    piece.symbols[offset + part.end] = {};
  }
  piece.data_from[offset] = false;
  for (const auto& [from, data] : data_from_) piece.data_from[offset + from] = data;
}

}  // namespace m1pmu
