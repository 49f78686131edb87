#include "base/error.h"

#include <fmt/format.h>

#include <array>
#include <system_error>
#include <utility>

namespace m1pmu {
namespace {

constexpr std::array<std::string_view, 12> kErrorKindNames = {
    "usage",   "recording", "io",    "access",  "syntax",  "assembly",
    "refused", "limit",     "fault", "timeout", "command", "interrupted"};
static_assert(kErrorKindNames.size() == static_cast<std::size_t>(ErrorKind::Interrupted) + 1);

}  // namespace

std::string_view to_string(ErrorKind kind) {
  return kErrorKindNames.at(static_cast<std::size_t>(kind));
}

std::optional<ErrorKind> parse_error_kind(std::string_view name) {
  for (std::size_t i = 0; i < kErrorKindNames.size(); ++i) {
    if (kErrorKindNames[i] == name) return static_cast<ErrorKind>(i);
  }
  return std::nullopt;
}

std::string Failure::describe() const {
  if (file.empty()) return message;
  if (!line) return fmt::format("{}: {}", file, message);
  return fmt::format("{}:{}: {}", file, *line, message);
}

Error::Error(Failure failure)
    : std::runtime_error(failure.describe()), failure_(std::move(failure)) {}

Error::Error(ErrorKind kind, std::string message, std::string file, std::optional<int> line)
    : Error(Failure{kind, std::move(message), std::move(file), line}) {}

std::string errno_text(int error) { return std::generic_category().message(error); }

}  // namespace m1pmu
