#include "snippet/harness.h"
#include "snippet/screening.h"
#include "target.h"

void m1pmu::fuzz(std::string_view input) {
  const ObjectCode code = read_object_code(input, {}, "fuzz.s");
  refuse_unsafe_code(code, "fuzz.s");
  const LoopShape loop{{}, find_free_register({&code, 1}, "fuzz.s"), 2, 1, copy_bytes(code)};
  const Program program = build_program(code, loop, layout::kCode, "fuzz.s");
  program.line_at(program.base + input.size());
}
