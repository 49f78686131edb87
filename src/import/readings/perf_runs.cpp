#include "import/readings/perf_runs.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/text.h"
#include "import/readings/perf_plain.h"

namespace m1pmu {
namespace {

// The lines of -x and -j that hold only a further metric of perf's own.
bool holds_only_a_metric(std::string_view line) {
  return line.find(",,,") != std::string_view::npos || line.find(";;;") != std::string_view::npos ||
         (line.starts_with('{') && line.find("counter-value") == std::string_view::npos);
}

bool is_same_count(const PerfLine& a, const PerfLine& b) {
  return a.event == b.event && a.scope == b.scope;
}

class PerfRunFinder {
 public:
  void read(std::string_view text) {
    ++number_;
    if (const std::size_t at = text.find(kPerfTitle); at != std::string_view::npos) {
      end_report(in_report_);
      in_report_ = has_reports_ = true;
      margin_ = split_words(text.substr(0, at)).size();
      title_ = text;
      return;
    }
    if (in_report_ && report_.empty() && continues_title(text)) {
      title_.append(" ").append(trim(text));
    } else if (trim(text).starts_with("# started on")) {
      end_report(in_report_);
      run_is_open_ = false;
    } else if (!read_separated(text)) {
      read_plain(text);
    }
  }

  PerfRuns finish() {
    end_report(in_report_ || found_.runs.empty());
    // A program's own output around a report is expected, so those lines are reported only if there
    // is no report.
    if (!has_reports_)
      found_.skipped.insert(found_.skipped.end(), outside_.begin(), outside_.end());
    std::sort(found_.skipped.begin(), found_.skipped.end());
    return std::move(found_);
  }

 private:
  // Whether the line continues the title, since a command may have line breaks in it. An empty line
  // ends the title.
  bool continues_title(std::string_view text) const {
    const std::string_view title = trim(title_);
    return title.size() < kLongestPerfLineBytes && !trim(text).empty() && !title.ends_with("':") &&
           !title.ends_with("runs):") && parse_plain_perf_line(text).kind == PlainLine::Kind::Other;
  }

  bool read_separated(std::string_view text) {
    if (in_report_ || trim(text).starts_with('#')) return false;
    std::optional<PerfLine> line = parse_separated_perf_line(text);
    if (!line) return false;
    line->number = number_;
    add_untitled(*line);
    return true;
  }

  // A mail or a log puts the same prefix before every line. Its length in words is known from the
  // title's line, and it is skipped here.
  PlainLine parse_within_margin(std::string_view text) const {
    PlainLine whole = parse_plain_perf_line(text);
    const bool is_count = whole.kind == PlainLine::Kind::Count && whole.line.damaged.empty();
    if (!in_report_ || margin_ == 0 || is_count) return whole;
    const std::vector<std::string_view> words = split_words(text);
    if (words.size() <= margin_) return {PlainLine::Kind::Remark};
    const PlainLine rest = parse_plain_perf_line({words[margin_].begin(), text.end()});
    return rest.kind == PlainLine::Kind::Other ? whole : rest;
  }

  void read_plain(std::string_view text) {
    PlainLine plain = parse_within_margin(text);
    plain.line.number = number_;
    if (plain.kind == PlainLine::Kind::Remark) {
      // If perf prints two metrics for a count, the count's percentage comes at the end of the
      // second metric's line.
      if (last_count_ != nullptr && last_count_->share == 1) {
        last_count_->share = plain.line.count.share;
      }
      return;
    }
    last_count_ = nullptr;
    if (plain.kind == PlainLine::Kind::Elapsed) {
      has_reports_ = true;
      end_report(!sums_up_intervals(plain.seconds));
    } else if (plain.kind == PlainLine::Kind::Other) {
      if (text.find('#') != std::string_view::npos || holds_only_a_metric(trim(text))) return;
      (in_report_ ? found_.skipped : outside_).push_back(number_);
    } else if (plain.line.time) {
      add_untitled(plain.line);
      last_count_ = &found_.runs.back().lines.back().count;
    } else {
      last_count_ = &report_.emplace_back(std::move(plain)).line.count;
    }
  }

  // Whether a report is the summary that --summary prints after the intervals of the same run. Its
  // elapsed time is then the end of the last interval.
  bool sums_up_intervals(double seconds) const {
    constexpr double kLongestExitSeconds = 0.05;
    const std::optional<double> end =
        run_is_open_ ? found_.runs.back().lines.back().time : std::nullopt;
    return end && std::abs(seconds - *end) < kLongestExitSeconds;
  }

  // Ends the current report. Without `keep` its lines are dropped, as for a program's output that
  // only looks like counts and comes before a title.
  void end_report(bool keep) {
    PerfRun run{.command = in_report_ ? command_of_title(title_) : ""};
    const bool has_columns = std::ranges::any_of(report_, &PlainLine::in_columns);
    for (PlainLine& plain : report_) {
      if (keep && (plain.in_columns || plain.has_unit || !has_columns)) {
        run.lines.push_back(std::move(plain.line));
      } else if (keep || !in_report_) {
        (in_report_ ? found_.skipped : outside_).push_back(plain.line.number);
      }
    }
    if (!run.lines.empty()) {
      found_.runs.push_back(std::move(run));
      run_is_open_ = false;
    }
    report_.clear();
    in_report_ = false;
    last_count_ = nullptr;
  }

  // Adds a line of -x, -j or -I. Runs that were joined from stderr have no separator, so a new run
  // is recognised by its contents: an event comes again, or the time starts again.
  void add_untitled(const PerfLine& line) {
    last_count_ = nullptr;
    const PerfLine* last = run_is_open_ ? &found_.runs.back().lines.back() : nullptr;
    const bool seen = last != nullptr && seen_.contains({line.scope, line.event});
    // -j marks a summary only by leaving out the time.
    if (line.summary || (seen && last->time && !line.time)) return;
    if (last == nullptr || line.time.has_value() != last->time.has_value() ||
        line.time < last->time) {
      start_run({});
    } else if (seen && !line.time && !is_same_count(line, *last)) {
      start_run(take_lines_timed_as(line));
    }
    seen_.emplace(line.scope, line.event);
    found_.runs.back().lines.push_back(line);
  }

  // Takes from the end of the last run the lines that really belong with `line` to the next. A run
  // may start with events that the one before it lacks, and only their run time shows that.
  std::vector<PerfLine> take_lines_timed_as(const PerfLine& line) {
    std::vector<PerfLine>& lines = found_.runs.back().lines;
    auto first = lines.end();
    if (lines.front().nanoseconds == line.nanoseconds) return {};
    while ((first - 1)->nanoseconds == line.nanoseconds && !is_same_count(*(first - 1), line)) {
      --first;
    }
    std::vector<PerfLine> taken(first, lines.end());
    lines.erase(first, lines.end());
    return taken;
  }

  void start_run(std::vector<PerfLine> lines) {
    seen_.clear();
    for (const PerfLine& line : lines) seen_.emplace(line.scope, line.event);
    found_.runs.push_back({.lines = std::move(lines)});
    run_is_open_ = true;
  }

  PerfRuns found_;
  int number_ = 0;
  std::vector<int> outside_;  // the lines outside any report that are not perf's
  ForeignCount* last_count_ = nullptr;

  bool run_is_open_ = false;                            // the last run may get more lines
  std::set<std::pair<std::string, std::string>> seen_;  // its scopes and events

  bool has_reports_ = false;
  bool in_report_ = false;
  std::string title_;
  std::size_t margin_ = 0;  // in words
  std::vector<PlainLine> report_;
};

}  // namespace

PerfRuns find_perf_runs(std::string_view text) {
  PerfRunFinder finder;
  for (const std::string_view line : split(text, '\n')) finder.read(line);
  return finder.finish();
}

}  // namespace m1pmu
