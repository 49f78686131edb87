#include "snippet/generate/word_cache.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "snippet/image/assembler.h"

namespace m1pmu {
namespace {

// A batch of this size stays within the limits on the assembler's time and on its messages.
constexpr std::size_t kLinesAtOnce = 10'000;

Error why_not_assembled(const std::string& line) {
  try {
    assemble_side(parse_plain_snippet({line, {}, line + "\n"}), Side::Real, {});
  } catch (const Error& error) {
    return {error.kind(), error.failure().message};
  }
  return {ErrorKind::Assembly, fmt::format("{} is not exactly one instruction", quote(line))};
}

}  // namespace

void WordCache::learn(const std::vector<std::string>& lines) {
  const std::lock_guard lock(mutex_);
  std::set<std::string> unknown;
  for (const std::string& line : lines) {
    if (!words_.contains(line)) unknown.insert(line);
  }
  while (!unknown.empty()) {
    throw_if_interrupted();
    std::vector<std::string> texts;
    while (!unknown.empty() && texts.size() < kLinesAtOnce) {
      texts.push_back(std::move(unknown.extract(unknown.begin()).value()));
    }
    const std::vector<std::optional<Words>> codes = assemble_each(texts);
    for (std::size_t i = 0; i < texts.size(); ++i) {
      const Words code = codes[i].value_or(Words());
      words_[std::move(texts[i])] = code.size() == 1 ? std::optional(code[0]) : std::nullopt;
    }
  }
}

std::optional<std::uint32_t> WordCache::word_of(const std::string& line) {
  learn({line});
  const std::lock_guard lock(mutex_);
  return words_.at(line);
}

Words WordCache::words_of(const std::vector<std::string>& lines) {
  learn(lines);
  Words words;
  std::unique_lock lock(mutex_);
  for (const std::string& line : lines) {
    const std::optional<std::uint32_t> word = words_.at(line);
    if (!word) {
      lock.unlock();
      throw why_not_assembled(line);
    }
    words.push_back(*word);
  }
  return words;
}

}  // namespace m1pmu
