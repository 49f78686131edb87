#include "base/encoding.h"
#include "base/text.h"
#include "snippet/harness/workload.h"
#include "snippet/input/front_ends.h"
#include "target.h"

void m1pmu::fuzz(std::string_view input) {
  printable(input);
  const Snippet snippet = parse_snippet({"fuzz", "fuzz.s", decode_text(std::string(input))});
  const Symbols symbols = bind_parameters(snippet, {}, 16 * kKiB);
  for (const Parameter& parameter : snippet.parameters) {
    if (parameter.range) expand_range(parameter.range->text, symbols);
  }
  if (snippet.unroll) evaluate(snippet, *snippet.unroll, symbols);
  plan_memory(snippet, symbols);
}
