#include "snippet/toolchain/linker.h"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "snippet/toolchain/compiler.h"
#include "snippet/toolchain/elf.h"
#include "snippet/toolchain/runtime.h"

namespace m1pmu {
namespace {

// There is only one thread, so thread-local variables are used in place, and the C library's record
// of the thread lies just below them. The code comes last, so that the harness can follow it.
constexpr std::string_view kLinkerScript = R"(
{missing}
{aliases}
m1pmu.heap = {heap:#x};
PROVIDE(_end = {data:#x}); PROVIDE(__ehdr_start = {data:#x});
SECTIONS {{
  . = {data:#x};
  .data : {{ *(.data .data.*) . += 4096; }}
  .tdata : {{ KEEP(runtime.o(.tdata)) *(.tdata .tdata.*) }}
  .tbss : {{ *(.tbss .tbss.* .tcommon) }}
  . += SIZEOF(.tbss) + ALIGNOF(.tbss);
  m1pmu.thread = ADDR(.tdata) - MAX(ALIGNOF(.tdata), ALIGNOF(.tbss));
  .got : {{ *(.got .igot) }}
  .got.plt : {{ *(.got.plt .igot.plt) }}
  .m1pmu.lists : ALIGN(8) {{
    m1pmu.library_constructors.begin = .;
    KEEP(*libgcc.a:*(.init_array*))
    m1pmu.library_constructors.end = .;
    m1pmu.constructors.begin = .;
    {constructors}
    m1pmu.constructors.end = .;
  }}
  .bss : {{ *(.bss .bss.* COMMON) }}
  . = ALIGN({fence}) + {fence};
  .rodata : {{ *(.rodata .rodata.*) }}
  .rela.dyn : ALIGN(8) {{ __rela_iplt_start = .; *(.rela.iplt) __rela_iplt_end = .; }}
  . = ALIGN({fence}) + {fence};
  .text : {{ {roots} INPUT_SECTION_FLAGS(SHF_EXECINSTR) *(*) }}
  /DISCARD/ : {{ *(__libc_subfreeres __libc_atexit .eh_frame .note* .init_array* .fini_array* .preinit_array) }}
}}
)";

constexpr std::string_view kUsersConstructors =
    "KEEP(m1pmu-*.o(SORT_BY_INIT_PRIORITY(.init_array.*))) KEEP(m1pmu-*.o(.init_array))";

bool can_be_quoted(std::string_view name) { return name.find_first_of("\"\n") == name.npos; }

// Whether a relocation reaches only 1 MiB or less.
bool is_short_range(std::uint32_t type) {
  return type == R_AARCH64_CONDBR19 || type == R_AARCH64_TSTBR14 ||
         type == R_AARCH64_LD_PREL_LO19 || type == R_AARCH64_ADR_PREL_LO21;
}

// One run of GNU ld, which links the objects as a static program at the addresses where they will
// run. An undefined symbol is not an error here, but only if the code reaches it. So a file may
// keep its `main` and its assertions.
class Link {
 public:
  Link(const Snippet& snippet, Address base) : snippet_(snippet), base_(base) {
    for (const ObjectFile& object : snippet.objects) {
      objects_.push_back(parse_object_file(*object.bytes, object.name));
    }
    find_undefined_symbols();
  }

  LinkedFile run(const std::set<std::string>& roots) && {
    const Tool tool("linking", "name fewer or smaller files", snippet_.file);
    std::vector<std::string> command = {require_binutil("ld", snippet_.file),
                                        "-static",
                                        "--gc-sections",
                                        "--allow-multiple-definition",
                                        "--unresolved-symbols=ignore-all",
                                        "--no-warn-mismatch",
                                        "-e",
                                        std::string(kStartRoutine),
                                        "-o",
                                        tool.output()};
    if (!snippet_.options.wants_lines) command.emplace_back("--strip-debug");
    for (std::size_t index = 0; index < objects_.size(); ++index) {
      command.push_back(tool.add(object_name(index), *snippet_.objects[index].bytes).filename());
    }
    command.push_back(tool.add("runtime.o", runtime_object()).filename());
    std::string kept;
    std::string aliases;
    for (const std::string& root : roots) {
      if (const std::optional<std::string_view> section = section_of_static(root)) {
        kept += fmt::format("KEEP({}(\"{}\")) ", object_name(0), *section);
      } else if (can_be_quoted(root)) {
        command.insert(command.end(), {"-u", root});
        aliases += fmt::format("\"{0}{1}\" = \"{1}\";\n", kRootPrefix, root);
      }
    }
    add_libraries(command);
    const std::string script = fmt::format(
        kLinkerScript, fmt::arg("missing", place_missing_symbols()),
        fmt::arg("heap", base_ + kHeapOffset), fmt::arg("data", base_ + kMissingSymbolBytes),
        fmt::arg("fence", layout::kAlignment),
        fmt::arg("constructors",
                 roots.contains(std::string(kConstructRoutine)) ? kUsersConstructors : ""),
        fmt::arg("roots", kept), fmt::arg("aliases", aliases));
    command.insert(command.end(), {"-T", tool.add("script", script).filename()});
    ToolRun run = tool.run(command, "");
    if (!run.errors.empty()) throw first_error(run.output);
    linked_.elf = std::move(run.output);
    return std::move(linked_);
  }

 private:
  static constexpr std::uint64_t kMissingSymbolBytes = 64 * kMiB;
  struct Undefined {
    bool short_range = false;
    bool thread_local_variable = false;
  };

  static std::string object_name(std::size_t index) { return fmt::format("m1pmu-{}.o", index); }

  void find_undefined_symbols() {
    for (const ElfObject& object : objects_) {
      for (const ElfSection& section : object.sections) {
        for (const ElfRelocation& relocation : section.relocations) {
          const ElfSymbol& symbol = object.symbols[relocation.symbol];
          if (!section.loaded || symbol.section != SHN_UNDEF || symbol.binding != STB_GLOBAL)
            continue;
          linked_.imports.emplace(symbol.name);
          Undefined& use = undefined_[symbol.name];
          use.short_range |= is_short_range(relocation.type);
          use.thread_local_variable |= symbol.type == STT_TLS;
        }
      }
    }
    // Treat these as undefined even if no user's file names them. The libraries refer to them, and
    // linking them would pull in much code that cannot run here.
    for (const char* name : {"abort", "__assert_fail", "__stack_chk_fail"}) undefined_[name];
    for (const ElfSymbol& symbol : parse_elf(runtime_object()).symbols) {
      if (symbol.is_exported()) undefined_.erase(symbol.name);
      if (is_stand_in(symbol.name)) linked_.stand_ins.insert(symbol.name);
    }
    for (const ElfObject& object : objects_) {
      for (const ElfSymbol& symbol : object.symbols) {
        if (!symbol.is_exported()) continue;
        undefined_.erase(symbol.name);
        if (symbol.binding != STB_WEAK) linked_.stand_ins.erase(symbol.name);
      }
    }
    // The linker itself defines these.
    std::erase_if(undefined_, [](const auto& one) {
      const std::string_view name = one.first;
      return name == "_GLOBAL_OFFSET_TABLE_" || name == "_TLS_MODULE_BASE_" ||
             name.starts_with("__start_") || name.starts_with("__stop_") || !can_be_quoted(name);
    });
  }

  // Adds the static libraries only if some symbol needs them, since reading them takes most of the
  // link's time.
  void add_libraries(std::vector<std::string>& command) {
    const auto is_refused = [](const auto& one) { return needs_operating_system(one.first); };
    if (std::ranges::all_of(undefined_, is_refused)) return;
    const auto find = [&](const char* name) -> std::optional<std::string> {
      for (const std::filesystem::path folder : snippet_.library_folders) {
        std::error_code absent;
        if (is_regular_file(folder / name, absent)) return absolute(folder / name);
      }
      return std::nullopt;
    };
    // The C library's locks call into libgcc, so without libgcc no library is linked.
    if (!find("libgcc.a")) library_advice_ = "install GCC for AArch64, for its libgcc.a";
    if (!find("libc.a")) library_advice_ = kInstallCLibrary;
    if (!find("libgcc.a")) return;
    command.emplace_back("--start-group");
    for (const char* name : {"libstdc++.a", "libm.a", "libc.a", "libgcc.a", "libgcc_eh.a"}) {
      if (const std::optional<std::string> path = find(name)) command.push_back(*path);
    }
    command.emplace_back("--end-group");
  }

  std::string complaint_about(std::string_view symbol) const {
    const std::string name = quote(demangled(symbol));
    if (needs_operating_system(symbol)) {
      return name +
             ", which needs an operating system; give arguments that avoid it, or count the "
             "whole program with 'm1pmu stat'";
    }
    return fmt::format("{}, which is undefined; name the file that defines it as well{}{}", name,
                       library_advice_.empty() ? "" : ", or ", library_advice_);
  }

  // Gives each undefined symbol unmapped addresses of its own, so that a fault there can name it.
  // PROVIDE defines a symbol only if no library does.
  std::string place_missing_symbols() {
    const std::uint64_t room =
        std::min(layout::kAlignment, kMissingSymbolBytes / 2 / (undefined_.size() + 1) & ~15UL);
    std::string script;
    Address below_data = base_ + kMissingSymbolBytes;
    // Thread-local symbols go above the code, since an offset from the thread pointer cannot be
    // negative.
    Address above_code = base_ + layout::kCodeStride;
    const auto place = [&](std::string_view name, Address& end, bool provided, std::string text) {
      end -= room;
      script += fmt::format("{}(\"{}\" = {:#x});\n", provided ? "PROVIDE" : "HIDDEN", name, end);
      linked_.missing[end] = {end + room, std::move(text)};
    };
    for (const bool short_range : {true, false}) {
      for (const auto& [name, use] : undefined_) {
        if (use.short_range != short_range) continue;
        place(name, use.thread_local_variable ? above_code : below_data,
              !needs_operating_system(name), complaint_about(name));
      }
    }
    place(kHeapIsFull, below_data, false,
          "the end of the 16 MiB that malloc has here; pass large arrays as 'mem' arguments");
    return script;
  }

  std::optional<std::string_view> section_of_static(std::string_view name) const {
    const ElfObject& object = objects_.front();
    for (const ElfSymbol& symbol : object.symbols) {
      if (symbol.binding != STB_LOCAL || symbol.name != name ||
          symbol.section >= object.sections.size())
        continue;
      if (can_be_quoted(object.sections[symbol.section].name))
        return object.sections[symbol.section].name;
    }
    return std::nullopt;
  }

  // ld says "OBJECT: in function `f':" and then "SOURCE:LINE:(SECTION+OFFSET): TEXT". Without debug
  // information it leaves the source and the line out.
  Error first_error(std::string_view printed) const {
    std::string file = snippet_.file;
    for (std::string_view line : split(trim(printed), '\n')) {
      for (std::size_t index = 0; index < objects_.size(); ++index) {
        if (line.find(object_name(index)) != line.npos) file = snippet_.objects[index].name;
      }
      if (line.ends_with(':') || line.find("warning: ") != line.npos) continue;
      const std::size_t place = line.find(":(");
      const std::vector<std::string_view> parts = split(line.substr(0, place), ':');
      const bool ours =
          place != line.npos && parts.size() > 1 &&
          (parts.end()[-2].ends_with(Tool::kInput) ||
           parts.end()[-2].ends_with(std::filesystem::path(file).filename().string()));
      line.remove_prefix(line.find(": ", place == line.npos ? 0 : place) + 1);
      return {ErrorKind::Assembly, "cannot link it: " + printable(trim(line)), file,
              ours ? parse_unsigned(parts.back()) : std::nullopt};
    }
    return {ErrorKind::Assembly, "the linker failed: " + quote(printed), file};
  }

  const Snippet& snippet_;
  Address base_;
  std::vector<ElfObject> objects_;
  std::map<std::string_view, Undefined> undefined_;
  std::string_view library_advice_;  // what to install, if a library is missing
  LinkedFile linked_;
};

}  // namespace

LinkedFile link_objects(const Snippet& snippet, const std::set<std::string>& roots, Address base) {
  return Link(snippet, base).run(roots);
}

}  // namespace m1pmu
