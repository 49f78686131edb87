#include "snippet/input/inline_code.h"

#include <fmt/format.h>

#include "base/encoding.h"
#include "base/text.h"

namespace m1pmu {
namespace {

// The set-up comes first, since the body may use its symbols.
std::string setup_section(const std::string& setup) {
  return setup.empty() ? "" : fmt::format("//@ setup\n{}\n", decode_text(setup));
}

// Gives the code 8 MiB of memory, which is enough to advance by 64 bytes in each repetition of a
// usual run.
FoundSnippet with_inline_memory(std::string name, const std::string& text) {
  return {{std::move(name), std::string(kInlineCode), text + "//@ memory 8MiB\n"}};
}

}  // namespace

FoundSnippet inline_snippet(const std::string& code, const std::string& setup) {
  const std::string body = decode_text(code);
  return with_inline_memory(
      std::string(trim(body)),
      fmt::format("{}{}{}\n", setup_section(setup), setup.empty() ? "" : "//@ real\n", body));
}

FoundSnippet inline_pair(const std::string& real, const std::string& fake,
                         const std::string& setup) {
  const std::string real_body = decode_text(real);
  const std::string fake_body = decode_text(fake);
  return with_inline_memory(
      fmt::format("{} vs {}", trim(real_body),
                  trim(fake_body).empty() ? "nothing" : trim(fake_body)),
      fmt::format("{}//@ real\n{}\n//@ fake\n{}\n", setup_section(setup), real_body, fake_body));
}

void locate_in_options(Failure& failure, const SnippetText& source) {
  if (failure.file != kInlineCode || !failure.line) return;
  const bool pair = source.text.find("\n//@ fake\n") != std::string::npos;
  const std::map<std::string_view, std::string_view> options = {
      {"//@ setup", "--setup"},
      {"//@ real", pair ? "--real" : kInlineCode},
      {"//@ fake", "--fake"}};
  const int wanted = *failure.line;
  int number = 0;
  for (const std::string_view line : split(source.text, '\n')) {
    if (++number >= wanted) break;
    if (!options.contains(line)) continue;
    failure.file = options.at(line);
    failure.line = wanted - number;
  }
}

}  // namespace m1pmu
