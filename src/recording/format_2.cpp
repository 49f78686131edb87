#include "recording/format_2.h"

#include <algorithm>

#include "recording/test_title.h"

namespace m1pmu {
namespace {

// Format 2 stored singles, forms, blockers and readings all as "single". The decoder has already
// made one that has a family into a ReadingEntry.
void tell_kinds_apart(const Source& source, Entry& entry) {
  const bool tests_a_form = std::ranges::any_of(entry.measurements, [](const Measurement& test) {
    return test.purpose && !test.is(TestRole::Mix);
  });
  // A form that failed before any test ran had only its mnemonic.
  if (tests_a_form || (entry.failure && entry.is<ReadingEntry>())) {
    entry.kind = FormEntry{family_of(entry.kind)};
  } else if (entry.is<SingleEntry>() && asked_for(entry.kind).events.empty()) {
    if (source.imported()) entry.kind = ReadingEntry{};
    if (entry.name == "pipe blockers") entry.kind = BlockersEntry{};
  }
}

void name_fault(std::optional<Failure>& failure) {
  if (failure && failure->message.starts_with("this core lacks it")) {
    failure->fault = FaultKind::IllegalInstruction;
  }
}

}  // namespace

void upgrade_from_format_2(const Source& source, Entry& entry) {
  if (!entry.stands_alone()) return;
  name_fault(entry.failure);
  for (Measurement& test : entry.measurements) {
    test.purpose = parse_test_title(test.title);
    name_fault(test.failure);
  }
  tell_kinds_apart(source, entry);
}

}  // namespace m1pmu
