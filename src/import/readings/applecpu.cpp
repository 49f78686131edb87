#include "import/readings/applecpu.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "import/readings/applecpu_page.h"
#include "import/readings/m1_readings.h"
#include "import/readings/window_share.h"
#include "isa/instruction.h"
#include "snippet/image/assembler.h"

namespace m1pmu {
namespace {

constexpr const char* kApplecpuCredit = "Dougall Johnson, github.com/dougallj/applecpu";

// Some pages list only the "recorded" ids that were not zero. An id that any such page lists was
// recorded for all of them.
void fill_in_recorded_ids(Recording& recording) {
  IdSet recorded;
  std::vector<Counts*> partial;
  for (Entry& entry : recording.entries) {
    for (Measurement& measurement : entry.measurements) {
      if (!measurement.counts.swept.empty()) continue;
      partial.push_back(&measurement.counts);
      for (const Series& one : measurement.counts.series) recorded.insert(one.event);
    }
  }
  for (Counts* counts : partial) counts->swept = recorded;
}

std::vector<std::string> mnemonics_of(std::string listing) {
  std::replace(listing.begin(), listing.end(), ';', '\n');
  std::vector<std::string> mnemonics;
  for (const std::string_view line : split(listing, '\n')) {
    const std::vector<std::string_view> words = split_words(line);
    if (!words.empty()) mnemonics.push_back(to_lower(words.front()));
  }
  return mnemonics;
}

// Nothing touches a test's memory before it runs, and a prefetch does not map a page.
std::string describe_page_code(const std::vector<std::uint32_t>& code) {
  const auto prefetches = [](std::uint32_t word) { return decode(word).kind == Kind::Prefetch; };
  if (code.empty() || !prefetches(code.front())) return {};
  return fmt::format("prefetch_tlb_miss={} dtlb_miss=0",
                     std::count_if(code.begin(), code.end(), prefetches));
}

// Tests that hold nothing but the page's instruction do the same work, chained or side by side.
// Only a test's first table is used, because the second has code too long for the front end.
void mark_page_controls(Entry& page) {
  const std::vector<std::string> first = mnemonics_of(page.measurements.front().text);
  std::vector<Measurement*> pure;
  const Measurement* previous = nullptr;
  for (Measurement& test : page.measurements) {
    const bool repeat =
        previous != nullptr && previous->text == test.text && previous->title == test.title;
    previous = &test;
    const std::vector<std::string> mnemonics = mnemonics_of(test.text);
    if (repeat || first.empty() || mnemonics.size() != test.copies) continue;
    if (mnemonics == std::vector(mnemonics.size(), first.front())) pure.push_back(&test);
  }
  if (pure.size() < 2) return;
  for (Measurement* test : pure) test->control = page.name;
}

// The assembler runs once for all tests, because a run for each would take most of a minute.
void add_machine_code(std::map<CoreType, Recording>& cores, std::vector<std::string>& notes) {
  if (!find_binutil("as")) {
    notes.emplace_back(
        "GNU as for AArch64 was not found, so the tests have no machine code, which `explain` "
        "needs; install binutils and import again");
    return;
  }
  std::map<std::string, std::vector<Measurement*>> users;
  for (auto& [core, recording] : cores) {
    for (Entry& entry : recording.entries) {
      for (Measurement& test : entry.measurements) users[test.text].push_back(&test);
    }
  }
  std::vector<std::string> texts;
  texts.reserve(users.size());
  for (const auto& [text, tests] : users) texts.push_back(text);

  const auto codes = assemble_each(texts);
  std::size_t without = 0;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    for (Measurement* test : users[texts[i]]) {
      test->code = codes[i].value_or(std::vector<std::uint32_t>{});
      test->does = describe_page_code(test->code);
      without += test->code.empty() ? 1 : 0;
    }
  }
  if (without == 0) return;
  notes.push_back(fmt::format("the code of {} does not assemble; the counts are kept without it",
                              count_of(without, "table")));
}

}  // namespace

Importer::Paths detect_applecpu(const std::filesystem::path& folder) {
  for (const std::filesystem::path& parent : {folder / "measurements", folder}) {
    std::vector<std::filesystem::path> pages = list_files(parent / "firestorm", ".html");
    for (auto& page : list_files(parent / "icestorm", ".html")) pages.push_back(std::move(page));
    if (!pages.empty()) return pages;
  }
  return list_files(folder, ".html");
}

void read_applecpu(const Importer::Paths& pages, const ImportOptions&, ImportedReadings& readings) {
  std::map<CoreType, Recording> cores;
  for (const std::filesystem::path& path : pages) {
    try {
      ApplecpuPage page = parse_applecpu_page(read_text(path, limits::kImportedFileBytes),
                                              path.stem().string(), path.string());
      mark_page_controls(page.entry);
      cores[page.core].entries.push_back(std::move(page.entry));
    } catch (const Error& error) {
      readings.failures.push_back(error.failure());
    }
  }
  if (cores.empty()) return;

  add_machine_code(cores, readings.notes);
  for (auto& [core, recording] : cores) {
    recording.source = m1_import_source(core, kApplecpuCredit);
    fill_in_recorded_ids(recording);
    Baseline window{learn_window_share(recording)};
    window.estimated = true;
    for (Entry& entry : recording.entries) entry.harness = window;
    readings.parts.push_back(std::move(recording));
  }
}

}  // namespace m1pmu
