#include "snippet/toolchain/elf.h"

#include <cxxabi.h>
#include <fmt/format.h>
#include <libelf.h>

#include <cstring>
#include <map>
#include <memory>
#include <span>

#include "base/error.h"

namespace m1pmu {
namespace {

struct ElfFlaw : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void require_elf(bool holds, const char* what) {
  if (!holds) throw ElfFlaw(what);
}

// libelf returns null for whatever is damaged or missing.
template <typename Value>
Value* elf_checked(Value* result) {
  if (result == nullptr) throw ElfFlaw(elf_errmsg(-1));
  return result;
}

template <typename Record>
std::span<const Record> elf_records(Elf_Scn* section) {
  const Elf_Data& data = *elf_checked(elf_getdata(section, nullptr));
  require_elf(data.d_type != ELF_T_CHDR, "a table is compressed");
  return {static_cast<const Record*>(data.d_buf), data.d_size / sizeof(Record)};
}

// Reads a name from a string table. Its length is limited, since many symbols could share one very
// long name.
std::string_view elf_name(Elf* elf, std::string_view file, std::size_t table, std::size_t offset) {
  constexpr std::size_t kLongestName = 4096;
  const Elf64_Shdr& header = *elf_checked(elf64_getshdr(elf_getscn(elf, table)));
  require_elf(header.sh_offset < file.size() && offset < file.size() - header.sh_offset,
              "a name is missing");
  const std::string_view name = file.substr(header.sh_offset + offset, kLongestName);
  return name.substr(0, name.find('\0'));
}

// What a file is, if it is not an object file for AArch64 Linux, and what to do about it.
std::optional<std::string> foreign_format(std::string_view file) {
  using namespace std::string_view_literals;
  const std::string rebuild = "; compile it with aarch64-linux-gnu-gcc -c, or name its source";
  const auto starts = [&](auto... magics) { return (file.starts_with(magics) || ...); };
  if (file.empty()) return "empty" + rebuild;
  if (starts("\xcf\xfa\xed\xfe"sv, "\xce\xfa\xed\xfe"sv, "\xca\xfe\xba\xbe"sv)) {
    return "a Mach-O file, for macOS, and not ELF" + rebuild;
  }
  if (starts("\x64\xaa"sv, "\x64\x86"sv, "\x4c\x01"sv, "MZ"sv)) {
    return "a COFF file, for Windows, and not ELF" + rebuild;
  }
  if (starts("BC\xc0\xde"sv, "\xde\xc0\x17\x0b"sv)) return "LLVM bitcode; compile it without -flto";
  if (starts("!<arch>"sv, "!<thin>"sv)) return "an archive; take the .o out of it with 'ar x'";
  if (!starts(ELFMAG)) return "not an ELF object file" + rebuild;
  Elf32_Ehdr header;  // up to e_machine, the 64-bit header has the same layout
  if (file.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, file.data(), sizeof header);
  if (header.e_ident[EI_DATA] != ELFDATA2LSB) return "for a big-endian architecture" + rebuild;
  if (header.e_machine != EM_AARCH64) {
    const std::map<int, std::string> names = {{EM_X86_64, "x86-64"},
                                              {EM_386, "x86"},
                                              {EM_ARM, "32-bit Arm"},
                                              {EM_RISCV, "RISC-V"},
                                              {EM_PPC64, "PowerPC"}};
    const auto name = names.find(header.e_machine);
    return "for " + (name == names.end() ? "another architecture" : name->second) +
           ", not AArch64" + rebuild;
  }
  if (header.e_ident[EI_CLASS] != ELFCLASS64) return "for 32-bit pointers" + rebuild;
  if (header.e_type == ET_REL) return std::nullopt;
  return "a linked program or library; name a .o from before the link, or count a whole program "
         "with 'm1pmu stat'";
}

ElfObject read_elf(std::string_view file) {
  elf_version(EV_CURRENT);
  std::string image(file);  // libelf may write to it
  const std::unique_ptr<Elf, int (*)(Elf*)> owner(elf_memory(image.data(), image.size()), elf_end);
  Elf* const elf = owner.get();
  const Elf64_Ehdr& kind = *elf_checked(elf64_getehdr(elf));
  require_elf(kind.e_ident[EI_DATA] == ELFDATA2LSB && kind.e_machine == EM_AARCH64,
              "it is of another kind");
  require_elf(kind.e_shoff % alignof(Elf64_Shdr) == 0, "its section headers are misaligned");

  ElfObject object;
  object.sections.emplace_back();  // index 0 stands for no section
  std::uint64_t total_bytes = 0;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    const Elf64_Shdr& header = *elf_checked(elf64_getshdr(section));
    const std::uint64_t size = header.sh_type == SHT_NOBITS ? 0 : header.sh_size;
    total_bytes += size;
    require_elf(
        size <= file.size() && header.sh_offset <= file.size() - size && total_bytes <= file.size(),
        "its sections do not fit in it");
    object.sections.push_back({elf_name(elf, file, kind.e_shstrndx, header.sh_name),
                               (header.sh_flags & SHF_ALLOC) != 0,
                               header.sh_size,
                               header.sh_addralign,
                               file.substr(header.sh_offset, size),
                               {},
                               header.sh_type,
                               header.sh_flags,
                               header.sh_addr});
    if (header.sh_type != SHT_SYMTAB) continue;
    for (const Elf64_Sym& symbol : elf_records<Elf64_Sym>(section)) {
      object.symbols.push_back({elf_name(elf, file, header.sh_link, symbol.st_name),
                                symbol.st_shndx, symbol.st_value, symbol.st_size,
                                static_cast<std::uint8_t>(ELF64_ST_TYPE(symbol.st_info)),
                                static_cast<std::uint8_t>(ELF64_ST_BIND(symbol.st_info))});
    }
  }
  require_elf(object.sections.size() > 1, "it is cut short");
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    const Elf64_Shdr& header = *elf64_getshdr(section);
    if (header.sh_type != SHT_RELA || kind.e_type != ET_REL) continue;
    require_elf(header.sh_info < object.sections.size(), "a section is missing");
    for (const Elf64_Rela& entry : elf_records<Elf64_Rela>(section)) {
      require_elf(ELF64_R_SYM(entry.r_info) < object.symbols.size(), "a symbol is missing");
      object.sections[header.sh_info].relocations.push_back(
          {entry.r_offset, static_cast<std::uint32_t>(ELF64_R_TYPE(entry.r_info)),
           static_cast<std::uint32_t>(ELF64_R_SYM(entry.r_info)), entry.r_addend});
    }
  }
  return object;
}

}  // namespace

bool ElfSymbol::is_exported() const { return section != SHN_UNDEF && binding != STB_LOCAL; }

std::string demangled(std::string_view symbol) {
  std::string name(symbol);
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

ElfObject parse_elf(std::string_view file) try {
  return read_elf(file);
} catch (const ElfFlaw& flaw) {
  throw Error(ErrorKind::Assembly,
              fmt::format("a tool's output is not a usable AArch64 object file ({}); set M1PMU_AS "
                          "and M1PMU_LD to GNU as and ld for AArch64",
                          flaw.what()));
}

ElfObject parse_object_file(std::string_view file, const std::string& name) try {
  if (const std::optional<std::string> kind = foreign_format(file)) {
    throw Error(ErrorKind::Assembly, "the object file is " + *kind, name);
  }
  ElfObject object = read_elf(file);
  for (const ElfSymbol& symbol : object.symbols) {
    if (symbol.name != "__gnu_lto_slim") continue;
    throw Error(ErrorKind::Assembly,
                "the object file holds no machine code; compile it without -flto", name);
  }
  return object;
} catch (const ElfFlaw& flaw) {
  throw Error(ErrorKind::Assembly,
              fmt::format("the object file is damaged ({}); compile it again", flaw.what()), name);
}

}  // namespace m1pmu
