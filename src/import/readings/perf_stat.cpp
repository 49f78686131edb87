#include "import/readings/perf_stat.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "import/readings/perf_intervals.h"
#include "import/readings/perf_plain.h"
#include "import/readings/perf_runs.h"

namespace m1pmu {
namespace {

std::vector<std::string> spellings_in(const std::vector<PerfRun>& runs) {
  std::vector<std::string> spellings;
  std::set<std::string> seen;
  for (const PerfRun& run : runs) {
    for (const PerfLine& line : run.lines) {
      if (seen.insert(line.event).second) spellings.push_back(line.event);
    }
  }
  return spellings;
}

// Groups the runs by chip, in the file's order. A run that names no PMU goes with the one before
// it.
std::vector<std::vector<PerfRun>> runs_by_chip(std::vector<PerfRun> runs) {
  std::vector<std::vector<PerfRun>> groups(1);
  std::map<const Chip*, std::size_t> places;
  std::size_t place = 0;
  for (PerfRun& run : runs) {
    for (const PerfLine& line : run.lines) {
      const std::optional<Part> pmu = pmu_of_spelling(line.event);
      if (!pmu) continue;
      place = places.try_emplace(pmu->chip, places.size()).first->second;
      break;
    }
    groups.resize(std::max(groups.size(), place + 1));
    groups[place].push_back(std::move(run));
  }
  return groups;
}

// The spellings, without those of a PMU on which nothing ran. Such a PMU must not make the other
// counts look like those of mixed cores. Its name can still set the chip in `options`.
std::vector<std::string> spellings_of_busy_pmus(const std::vector<PerfRun>& runs,
                                                ImportOptions& options) {
  std::set<std::optional<CoreType>> busy;
  for (const PerfRun& run : runs) {
    for (const PerfLine& line : run.lines) {
      if (!line.count.value && line.damaged.empty()) continue;
      const std::optional<Part> pmu = pmu_of_spelling(line.event);
      busy.insert(pmu ? std::optional(pmu->core) : std::nullopt);
    }
  }
  std::vector<std::string> spellings = spellings_in(runs);
  std::erase_if(spellings, [&](const std::string& spelling) {
    const std::optional<Part> pmu = pmu_of_spelling(spelling);
    if (!pmu || busy.contains(pmu->core)) return false;
    if (!options.chip && *pmu->chip != unknown_chip()) options.chip = pmu->chip->name;
    return true;
  });
  // If that leaves no known event, keep them all, so that the error says that none was counted.
  const EventTable table = options.assumed_events();
  const auto is_known = [&](const std::string& one) {
    return pmu_of_spelling(one) || read_spelling(one, table);
  };
  return std::ranges::any_of(spellings, is_known) ? spellings : spellings_in(runs);
}

void refuse_doubtful_lines(const PerfRun& run, const GatheredCounts& gathered,
                           const std::string& file) {
  const PerfLine* last = nullptr;
  for (const PerfLine& line : run.lines) {
    const SpeltEvent* event = gathered.event(line.event);
    if (event == nullptr) continue;
    if (!line.damaged.empty()) {
      throw Error(ErrorKind::Recording,
                  fmt::format("{} is not a count of {} as perf prints one. Import what perf wrote, "
                              "or run it again with --no-big-num",
                              quote(line.damaged), quote(line.event)),
                  file, line.number);
    }
    // Some versions of perf print a line for each PMU, and name neither. Such a pair is recognised
    // by shares that add up to at most the whole run.
    constexpr double kWholeRun = 1.005;
    if (last != nullptr && !event->core && last->event == line.event && last->scope == line.scope &&
        last->time == line.time && last->count.value && line.count.value &&
        last->count.share + line.count.share <= kWholeRun) {
      throw Error(
          ErrorKind::Recording,
          fmt::format("{} is there twice, as if for each type of core, and the lines do not "
                      "say which is which. Name the PMU, as in apple_firestorm_pmu/cycles/",
                      quote(line.event)),
          file, line.number);
    }
    last = &line;
  }
}

void read_perf_runs(const std::vector<PerfRun>& runs, bool named_by_command,
                    const std::string& file, ImportOptions options, ImportedReadings& readings) {
  const std::vector<std::string> spellings = spellings_of_busy_pmus(runs, options);
  GatheredCounts gathered(file, spellings, options);
  std::set<std::string> untyped;  // the CPUs and the like whose type of core is not known
  std::vector<int> incomplete;
  bool summed = false;
  for (const PerfRun& run : runs) {
    refuse_doubtful_lines(run, gathered, file);
    const std::string name =
        named_by_command && !run.command.empty() ? run.command : gathered.default_name();
    const bool timed = run.lines.front().time.has_value();
    summed = summed || timed;
    // Joined runs of a single event look like one run that repeats it, so there each repeat starts
    // a new run.
    std::set<std::pair<std::string, std::string>> counted;
    const bool one_event = spellings_in({run}).size() == 1;
    gathered.start_run();
    for (const PerfLine& line :
         timed ? sum_intervals(run.lines, gathered, incomplete) : run.lines) {
      const SpeltEvent* event = gathered.event(line.event);
      if (event == nullptr) continue;
      if (line.count.value && !counted.emplace(line.scope, line.event).second) {
        if (!one_event) continue;  // the event is in two groups, and its first count is kept
        gathered.start_run();
      }
      if (!event->core && !options.core) untyped.insert(line.scope);
      gathered.add({line.scope.empty() ? name : fmt::format("{}/{}", name, line.scope)}, line.event,
                   line.count);
    }
  }
  gathered.finish("perf stat", "", GatheredCounts::First::BusiestCore, readings);
  if (untyped.size() > 1) {
    readings.warnings.push_back(fmt::format(
        "{} and the others may be of mixed cores, and the events name no PMU to tell by",
        quote(*untyped.begin())));
  }
  if (summed) readings.notes.emplace_back("the intervals of each run are summed");
  if (!incomplete.empty()) {
    readings.warnings.push_back(
        fmt::format("{}:{}: this interval lacks some of the events, and was left out ({} in all)",
                    file, incomplete.front(), count_of(incomplete.size(), "interval")));
  }
}

}  // namespace

bool detect_perf_stat(std::string_view text, const ImportOptions& options) {
  if (text.find(kPerfTitle) != std::string_view::npos) return true;
  const EventTable table = options.assumed_events();
  int counts_as_prose = 0;
  for (const std::string_view line : split(text, '\n')) {
    const std::optional<PerfLine> separated = parse_separated_perf_line(line);
    if (separated && is_surely_perfs(line, *separated, table)) return true;
    // This may be a part of a plain report. A table's row can also have a number before an event's
    // name, but there more counts follow, which read as a scope.
    const PlainLine part = parse_plain_perf_line(line);
    if (part.kind != PlainLine::Kind::Count || !part.line.damaged.empty()) continue;
    const std::string& scope = part.line.scope;
    if (!scope.empty() && !names_cpus(scope) && !part.line.of_thread) continue;
    if (!pmu_of_spelling(part.line.event) && !read_spelling(part.line.event, table)) continue;
    if (part.in_columns || ++counts_as_prose > 1) return true;
  }
  return false;
}

void read_perf_stat(std::string_view text, const std::string& file, const ImportOptions& options,
                    ImportedReadings& readings) {
  PerfRuns found = find_perf_runs(text);
  if (found.runs.empty()) {
    throw Error(ErrorKind::Recording,
                "perf's report has no line with a count and an event. Run it without "
                "--metric-only, and copy its lines as they are",
                file, found.skipped.empty() ? 0 : found.skipped.front());
  }
  const bool named_by_command = std::ranges::any_of(
      found.runs, [&](const PerfRun& run) { return run.command != found.runs.front().command; });
  for (const std::vector<PerfRun>& runs : runs_by_chip(std::move(found.runs))) {
    read_perf_runs(runs, named_by_command, file, options, readings);
  }
  if (!found.skipped.empty()) {
    readings.warnings.push_back(
        fmt::format("{}:{}: this is not a whole line of perf's, and was skipped ({} in all)", file,
                    found.skipped.front(), count_of(found.skipped.size(), "line")));
  }
}

}  // namespace m1pmu
