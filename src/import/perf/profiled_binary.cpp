#include "import/perf/profiled_binary.h"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gelf.h>

#include <algorithm>

#include "base/file.h"

namespace m1pmu {
namespace {

// A file with its debug information, at the addresses that it was linked for.
class DebugModule {
 public:
  explicit DebugModule(const std::filesystem::path& path)
      : session_(dwfl_begin(&kCallbacks), dwfl_end),
        module_(dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true)) {
    dwfl_report_end(session_.get(), nullptr, nullptr);
  }

  Dwfl_Module* get() const { return module_; }

 private:
  static constexpr Dwfl_Callbacks kCallbacks = {.find_elf = dwfl_build_id_find_elf,
                                                .find_debuginfo = dwfl_standard_find_debuginfo};
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  Dwfl_Module* module_;
};

}  // namespace

bool same_build_id(std::string_view a, std::string_view b) {
  // The kernel keeps only the first 20 bytes of a longer id.
  const auto significant = [](std::string_view id) {
    id = id.substr(0, 40);
    return id.substr(0, id.find_last_not_of('0') + 1);
  };
  return significant(a) == significant(b);
}

std::shared_ptr<ProfiledBinary> ProfiledBinary::open(const std::filesystem::path& path) {
  std::error_code absent;
  const std::uintmax_t size = std::filesystem::file_size(path, absent);
  if (absent) return nullptr;
  const Descriptor descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  auto file = std::make_shared<ProfiledBinary>();
  file->path_ = path;
  // The mapping is writable, because libelf converts the byte order of some headers in place.
  file->bytes_ = std::make_unique<Mapping>(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE,
                                           descriptor.get());
  if (!*file->bytes_) return nullptr;
  char* const image = static_cast<char*>(file->bytes_->address());
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(image, size), elf_end);
  GElf_Ehdr header;
  if (gelf_getehdr(elf.get(), &header) == nullptr) return nullptr;
  file->machine_ = header.e_machine;

  const void* id = nullptr;
  if (const ssize_t bytes = dwelf_elf_gnu_build_id(elf.get(), &id); bytes > 0) {
    file->build_id_ = fmt::format(
        "{:02x}", fmt::join(std::span(static_cast<const std::uint8_t*>(id), bytes), ""));
  }
  for (Elf_Scn* next = nullptr; (next = elf_nextscn(elf.get(), next)) != nullptr;) {
    GElf_Shdr section;
    if (gelf_getshdr(next, &section) == nullptr || section.sh_type != SHT_PROGBITS ||
        (section.sh_flags & SHF_EXECINSTR) == 0 || section.sh_offset > size)
      continue;
    file->sections_.push_back(
        {section.sh_addr, section.sh_offset,
         std::string_view(image, size).substr(section.sh_offset, section.sh_size)});
  }
  std::ranges::sort(file->sections_, {}, &CodeSection::address);
  return file;
}

std::uint64_t ProfiledBinary::address_of(std::uint64_t offset) const {
  for (const CodeSection& section : sections_) {
    // A return address may be just past the end.
    if (offset - section.offset <= section.bytes.size())
      return offset - section.offset + section.address;
  }
  return offset;
}

std::string_view ProfiledBinary::code_from(std::uint64_t address) const {
  for (const CodeSection& section : sections_) {
    if (address - section.address < section.bytes.size())
      return section.bytes.substr(address - section.address);
  }
  return {};
}

const std::vector<ProfiledBinary::CodeSymbol>& ProfiledBinary::symbols() {
  if (symbols_) return *symbols_;
  std::vector<CodeSymbol> found;
  const DebugModule module(path_);
  for (int i = 1, count = dwfl_module_getsymtab(module.get()); i < count; ++i) {
    GElf_Sym symbol;
    GElf_Addr address = 0;
    const char* name =
        dwfl_module_getsym_info(module.get(), i, &symbol, &address, nullptr, nullptr, nullptr);
    // "$x" and "$d" only tell a disassembler where code and data start.
    if (name == nullptr || *name == 0 || *name == '$' || code_from(address).empty()) continue;
    const int type = GELF_ST_TYPE(symbol.st_info);
    if (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE)
      found.push_back({address, symbol.st_size, name});
  }
  std::ranges::sort(found, [](const CodeSymbol& a, const CodeSymbol& b) {
    return std::tie(a.address, b.bytes, a.name) < std::tie(b.address, a.bytes, b.name);
  });
  std::vector<CodeSymbol>& kept = symbols_.emplace();
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!kept.empty() && found[i].address - kept.back().address < kept.back().bytes) continue;
    CodeSymbol& symbol = kept.emplace_back(std::move(found[i]));
    if (symbol.bytes != 0) continue;
    // As in perf, a symbol without a size, such as a label in assembly, extends to the next symbol.
    const auto next = std::ranges::upper_bound(found, symbol.address, {}, &CodeSymbol::address);
    symbol.bytes = code_from(symbol.address).size();
    if (next != found.end()) symbol.bytes = std::min(symbol.bytes, next->address - symbol.address);
  }
  return kept;
}

const ProfiledBinary::CodeSymbol* ProfiledBinary::symbol_covering(std::uint64_t address) {
  const auto next = std::ranges::upper_bound(symbols(), address, {}, &CodeSymbol::address);
  if (next == symbols().begin()) return nullptr;
  const CodeSymbol& symbol = *std::prev(next);
  return address - symbol.address < symbol.bytes ? &symbol : nullptr;
}

std::vector<std::optional<SourcePlace>> ProfiledBinary::source_lines(
    std::span<const Address> sorted) const {
  const DebugModule module(path_);
  Dwarf_Addr bias = 0;
  return find_source_lines(dwfl_module_getdwarf(module.get(), &bias), sorted);
}

}  // namespace m1pmu
