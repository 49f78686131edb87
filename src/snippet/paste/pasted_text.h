#pragma once

#include "snippet/source/snippet.h"

namespace m1pmu {

// Makes what comes with a paste fit for GNU as, line for line, and fills in `snippet.paste`: reads
// disassemblies, Apple's syntax and llvm-exegesis's annotations, drops debug and unwind directives,
// and stands in for symbols that were not pasted. A branch to such a symbol becomes one to itself,
// which find_pasted_loop() resolves. Throws Syntax.
void accept_pasted_text(Snippet& snippet);

// The same for instructions that are run one by one, so symbols are left as they are.
Section as_gnu_assembly(std::string_view text, bool on_command_line);

}  // namespace m1pmu
