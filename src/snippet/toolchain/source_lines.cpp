#include "snippet/toolchain/source_lines.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <memory>

#include "base/limits.h"
#include "snippet/toolchain/tools.h"

namespace m1pmu {
namespace {

bool lies_within(const std::filesystem::path& file, const std::filesystem::path& folder) {
  return folder.has_relative_path() && *file.lexically_relative(folder).begin() != "..";
}

// The lines of one compilation unit.
class UnitLines {
 public:
  UnitLines(Dwarf_Die unit, std::span<const Address> addresses,
            std::vector<std::optional<SourcePlace>>& places)
      : unit_(unit), addresses_(addresses), places_(places) {
    Dwarf_Attribute attribute;
    if (const char* folder = dwarf_formstring(dwarf_attr(&unit_, DW_AT_comp_dir, &attribute)))
      folder_ = folder;
    dwarf_getsrcfiles(&unit_, &files_, nullptr);
  }

  // Visits the levels of inlining from the outermost inwards, so each address ends up with its
  // innermost line that is in a user's file.
  void read() {
    if (indices_in(unit_).empty()) return;
    read_inlined_calls(unit_, 0);
    for (const std::size_t index : indices_in(unit_)) {
      Dwarf_Line* line = dwarf_getsrc_die(&unit_, addresses_[index]);
      int number = 0;
      if (dwarf_lineno(line, &number) == 0)
        offer(index, dwarf_linesrc(line, nullptr, nullptr), number);
    }
  }

 private:
  std::vector<std::size_t> indices_in(Dwarf_Die& die) const {
    std::vector<std::size_t> indices;
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &begin, &end)) > 0;) {
      for (auto at = std::ranges::lower_bound(addresses_, begin);
           at != addresses_.end() && *at < end; ++at)
        indices.push_back(at - addresses_.begin());
    }
    return indices;
  }

  void read_inlined_calls(Dwarf_Die die, int depth) {
    constexpr int kDeepest = 8 * limits::kNesting;
    for (int end = dwarf_child(&die, &die); end == 0 && depth < kDeepest;
         end = dwarf_siblingof(&die, &die)) {
      Dwarf_Attribute attribute;
      Dwarf_Word file = 0;
      Dwarf_Word line = 0;
      if (dwarf_tag(&die) == DW_TAG_inlined_subroutine &&
          dwarf_formudata(dwarf_attr(&die, DW_AT_call_file, &attribute), &file) == 0 &&
          dwarf_formudata(dwarf_attr(&die, DW_AT_call_line, &attribute), &line) == 0) {
        for (const std::size_t index : indices_in(die))
          offer(index, dwarf_filesrc(files_, file, nullptr, nullptr), static_cast<int>(line));
      }
      read_inlined_calls(die, depth + 1);
    }
  }

  // Takes this line for the address if it has none yet, or if the line is in one of the user's
  // files. Those are the files under the build's folder, or under the calling file's folder.
  void offer(std::size_t index, const char* name, int line) {
    if (name == nullptr || line <= 0) return;
    // libdw has already put the build's folder before some names. If a distribution made that
    // folder relative, joining it on again would double it.
    const bool has_folder = std::string_view(name).starts_with(folder_.string() + '/');
    std::filesystem::path file = (has_folder ? name : folder_ / name).lexically_normal();
    // The folder is really the user's file; see run_assembler().
    if (file.filename() == Tool::kInput) file = file.parent_path();
    std::optional<SourcePlace>& place = places_[index];
    if (!place || lies_within(file, folder_) || lies_within(file, place->file.parent_path()))
      place = {std::move(file), line};
  }

  Dwarf_Die unit_;
  std::span<const Address> addresses_;
  std::vector<std::optional<SourcePlace>>& places_;
  std::filesystem::path folder_;
  Dwarf_Files* files_ = nullptr;
};

}  // namespace

std::vector<std::optional<SourcePlace>> find_source_lines(std::string linked_file,
                                                          std::span<const Address> addresses) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(linked_file.data(), linked_file.size()),
                                                elf_end);
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(
      dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr), dwarf_end);
  return find_source_lines(dwarf.get(), addresses);
}

std::vector<std::optional<SourcePlace>> find_source_lines(Dwarf* dwarf,
                                                          std::span<const Address> addresses) {
  std::vector<std::optional<SourcePlace>> places(addresses.size());
  Dwarf_Die die;
  for (Dwarf_CU* unit = nullptr;
       dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &die, nullptr) == 0;)
    UnitLines(die, addresses, places).read();
  return places;
}

}  // namespace m1pmu
