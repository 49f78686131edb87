#include "snippet/input/show_code.h"

#include <fmt/format.h>

#include "base/text.h"
#include "isa/syntax.h"
#include "snippet/source/settings.h"
#include "snippet/toolchain/tools.h"

namespace m1pmu {
namespace {

std::string disassemble(const ObjectFile& object, const std::string& symbol) {
  const Tool tool("disassembling", "use objdump yourself", object.name);
  const std::string listing =
      tool.run({require_binutil("objdump", object.name), "-r", "--no-show-raw-insn",
                "--disassemble=" + symbol, tool.add(Tool::kInput, *object.bytes)},
               "")
          .output;
  std::string text;
  for (const std::string_view line : split(listing, '\n')) {
    if (line.ends_with(">:") || line.starts_with(' ') || line.starts_with('\t'))
      text += fmt::format("// {}\n", line);
  }
  return text;
}

}  // namespace

std::string show_code(const Snippet& snippet, const Symbols& symbols) {
  std::string text = fmt::format("// {}\n", printable(snippet.name));
  const auto say = [&](std::string_view kind, const std::string& sentence) {
    if (!sentence.empty()) text += fmt::format("// {}: {}\n", kind, printable(sentence));
  };
  say("repetition", snippet.notes.repetition);
  say("memory", snippet.notes.memory);
  for (const std::string& sentence : snippet.notes.assumptions) say("assumed", sentence);
  for (const std::string& sentence : snippet.notes.warnings) say("warning", sentence);
  for (const auto& [key, value] : snippet.notes.compiler) say("compiler " + key, value);
  for (const ObjectFile& object : snippet.objects) say("linked with", object.name);
  for (const auto& [name, value] : symbols) {
    if (name != "PAGE") text += fmt::format("//@ param {}={}\n", name, value);
  }
  if (snippet.unroll) text += fmt::format("//@ unroll {}\n", snippet.unroll->text);
  if (snippet.iterations) text += fmt::format("//@ iterations {}\n", snippet.iterations->text);
  for (std::uint8_t id = 0; id < Register::kCount; ++id) {
    if (snippet.kept[id]) text += fmt::format("//@ keep {}\n", name_of(Register{id}));
  }
  if (snippet.enters_kernel) text += "//@ enter-kernel\n";
  if (const auto& label =
          snippet.real.on_fault || !snippet.fake ? snippet.real.on_fault : snippet.fake->on_fault)
    text += fmt::format("//@ on-fault {}\n", label->text);
  const MemoryPlan memory = plan_memory(snippet, symbols);
  const std::array<std::string, 3> fills = {"", " random", fmt::format(" chain {}", memory.stride)};
  text += fmt::format("//@ memory {}{}\n", memory.bytes,
                      fills.at(static_cast<std::size_t>(memory.fill)));

  const auto add = [&](std::string_view directive, const Section& section) {
    if (!directive.empty() && (!section.empty() || directive == "fake"))
      text += fmt::format("//@ {}\n", directive);
    for (const SourceLine& line : section) text += fmt::format("    {}\n", trim(line.text));
  };
  const auto add_side = [&](const std::string& name, const SideSource& side) {
    add("setup " + name, side.setup);
    add(name, side.body);
    if (!side.call) return;
    say("call", side.call->text);
    text += disassemble(snippet.objects.front(), side.call->symbol);
  };
  add("", snippet.preamble);
  add("setup", snippet.setup);
  add_side("real", snippet.real);
  if (snippet.fake) add_side("fake", *snippet.fake);
  if (!snippet.real.call) add("support", snippet.support);
  return printable_lines(text);
}

}  // namespace m1pmu
