#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace m1pmu {

// Where a text seems to come from, in rising order of certainty that it was pasted.
enum class PasteOrigin {
  Hand,
  Tool,      // it has another tool's markers, syntax or directives
  Compiler,  // it has a compiler's labels
  Foreign,   // it is a disassembly, or it names symbols that it does not define
};

struct GnuAssembly {
  std::string text;  // each line keeps its number
  PasteOrigin origin = PasteOrigin::Hand;
  std::vector<std::string> warnings;
};

enum class TextPlace { File, FileOfFunctions, CommandLine };

// Decides the dialect of a whole text, and translates it for GNU as: a listing, Apple's syntax,
// comments after ';', and demangled names. Text that has none of these comes back as it is. Throws
// Syntax, with the line, if a ';' could be read both ways.
GnuAssembly to_gnu_assembly(std::string_view text, TextPlace place, const std::string& file);

// .L3, .LBB0_2, .LC0, Apple's LBB0_2 and lCPI0_0, and .NET's G_M100_IG03.
bool is_compilers_label(std::string_view name);

}  // namespace m1pmu
