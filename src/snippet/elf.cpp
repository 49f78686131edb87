#include "snippet/elf.h"

#include <elf.h>

#include <cstring>

#include "base/error.h"

namespace m1pmu {
namespace {

void require_elf(bool holds, const char* what) {
  if (holds) return;
  throw Error(ErrorKind::Assembly,
              std::string("the assembler's output is not a usable AArch64 object file (") + what +
                  "); set M1PMU_AS to GNU as for AArch64");
}

std::string_view elf_slice(std::string_view file, std::uint64_t offset, std::uint64_t size) {
  require_elf(offset <= file.size() && size <= file.size() - offset, "it is cut short");
  return file.substr(offset, size);
}

template <typename Record>
std::vector<Record> elf_records(std::string_view bytes) {
  std::vector<Record> records(bytes.size() / sizeof(Record));
  if (!records.empty()) std::memcpy(records.data(), bytes.data(), records.size() * sizeof(Record));
  return records;
}

std::string elf_string(std::string_view table, std::uint32_t offset) {
  constexpr std::size_t kLongestName = 256;
  require_elf(offset < table.size(), "a name is missing");
  const std::string_view rest = table.substr(offset, kLongestName);
  return std::string(rest.substr(0, rest.find('\0')));
}

std::vector<Elf64_Shdr> section_headers(std::string_view file, const Elf64_Ehdr& header) {
  require_elf(file.starts_with(ELFMAG) && header.e_ident[EI_CLASS] == ELFCLASS64 &&
                  header.e_ident[EI_DATA] == ELFDATA2LSB && header.e_machine == EM_AARCH64 &&
                  header.e_type == ET_REL,
              "it is of another kind");
  require_elf(header.e_shstrndx < header.e_shnum, "it has no section names");
  return elf_records<Elf64_Shdr>(
      elf_slice(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)));
}

}  // namespace

ElfObject parse_elf(std::string_view file) {
  const Elf64_Ehdr header = elf_records<Elf64_Ehdr>(elf_slice(file, 0, sizeof(Elf64_Ehdr)))[0];
  const std::vector<Elf64_Shdr> headers = section_headers(file, header);
  const auto contents = [&](std::size_t index) {
    require_elf(index < headers.size(), "a section is missing");
    const Elf64_Shdr& section = headers[index];
    if (section.sh_type == SHT_NOBITS) return std::string_view();
    return elf_slice(file, section.sh_offset, section.sh_size);
  };

  ElfObject object;
  std::uint64_t total_bytes = 0;
  for (std::size_t i = 0; i < headers.size(); ++i) {
    const Elf64_Shdr& section = headers[i];
    total_bytes += contents(i).size();
    require_elf(total_bytes <= file.size(), "its sections overlap");
    object.sections.push_back({elf_string(contents(header.e_shstrndx), section.sh_name),
                               (section.sh_flags & SHF_ALLOC) != 0, section.sh_size,
                               section.sh_addralign, contents(i)});
    if (section.sh_type != SHT_SYMTAB) continue;
    for (const Elf64_Sym& symbol : elf_records<Elf64_Sym>(contents(i))) {
      object.symbols.push_back({elf_string(contents(section.sh_link), symbol.st_name),
                                symbol.st_shndx, symbol.st_value});
    }
  }
  for (std::size_t i = 0; i < headers.size(); ++i) {
    if (headers[i].sh_type != SHT_RELA) continue;
    require_elf(headers[i].sh_info < headers.size(), "a section is missing");
    for (const Elf64_Rela& entry : elf_records<Elf64_Rela>(contents(i))) {
      require_elf(ELF64_R_SYM(entry.r_info) < object.symbols.size(), "a symbol is missing");
      object.sections[headers[i].sh_info].relocations.push_back(
          {entry.r_offset, static_cast<std::uint32_t>(ELF64_R_TYPE(entry.r_info)),
           static_cast<std::uint32_t>(ELF64_R_SYM(entry.r_info)), entry.r_addend});
    }
  }
  return object;
}

}  // namespace m1pmu
