#include "render/profile/profile_diff.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "render/format/fields.h"
#include "render/profile/wording.h"

namespace m1pmu {
namespace {

constexpr std::size_t kMostChangesListed = 30;
// A function with no significant change is listed only if it has this share on either side.
constexpr double kLeastUnchangedShare = 0.01;
constexpr std::size_t kChangedNameWidth = 36;
constexpr std::size_t kChangedObjectWidth = 16;

std::string_view limit_on(const FunctionSide& side) {
  return side.largest == nullptr ? "" : limit_name(side.largest->metrics);
}

Row change_fields(const FunctionChange& one) {
  return {{"count_a", one.a.count},
          {"count_b", one.b.count},
          {"count_change", one.count_change()},
          {"count_differs", one.a.count ? Cell(one.count_differs) : Cell()}};
}

Row function_change_row(const FunctionChange& one) {
  return Row{{"name", text_or_none(one.name), "function"},
             {"object_a", text_or_none(one.a.object)},
             {"object_b", text_or_none(one.b.object)},
             {"only_in", text_or_none(!one.b.largest   ? "a"
                                      : !one.a.largest ? "b"
                                                       : "")},
             {"share_a", one.a.share},
             {"share_b", one.b.share},
             {"share_change", one.share_change()},
             {"share_differs", one.share_differs}} +
         change_fields(one) +
         Row{{"limit_a", text_or_none(limit_on(one.a))},
             {"limit_b", text_or_none(limit_on(one.b))}};
}

std::string estimated_count_text(double count, bool is_time) {
  if (is_time) return fmt::format("{:.{}f} ms", count / 1e6, count < 1e8 ? 1 : 0);
  if (count >= 1e9) return fmt::format("{:.2f}G", count / 1e9);
  return count >= 1e6 ? fmt::format("{:.2f}M", count / 1e6) : fmt::format("{:.0f}", count);
}

std::string count_change_text(const FunctionChange& one) {
  const std::optional<double> change = one.count_change();
  return (change ? fmt::format("{:+.0f}%", 100 * *change) : "new") +
         (one.count_differs ? " *" : "  ");
}

std::string change_remark(const FunctionChange& one) {
  if (!one.a.largest || !one.b.largest) return one.a.largest ? "only in A" : "only in B";
  const std::string_view before = limit_on(one.a);
  const std::string_view after = limit_on(one.b);
  if (before.empty() || after.empty() || before == after) return {};
  return fmt::format("limit: {} -> {}", before, after);
}

std::string function_changes_text(const ProfileDiff& diff, bool is_time) {
  const auto count = [&](const FunctionSide& side) {
    return estimated_count_text(side.count.value_or(0), is_time);
  };
  std::vector<Row> rows;
  std::size_t marked_left_out = 0;
  for (const FunctionChange& one : diff.functions) {
    const bool marked = one.share_differs || one.count_differs;
    if (!marked && std::max(one.a.share, one.b.share) < kLeastUnchangedShare) continue;
    if (rows.size() == kMostChangesListed) {
      marked_left_out += marked ? 1 : 0;
      continue;
    }
    const std::string remark = change_remark(one);
    rows.push_back(
        {{"share A", sampled_share_text(one.a.share)},
         {"share B", sampled_share_text(one.b.share)},
         {"points  ",
          fmt::format("{:+.1f} {}", 100 * one.share_change(), one.share_differs ? '*' : ' ')},
         {"count A", count(one.a)},
         {"count B", count(one.b)},
         {"change  ", count_change_text(one)},
         {"function",
          fmt::format("{} ({}){}{}",
                      one.name.empty() ? "[no symbol]" : shortened(one.name, kChangedNameWidth),
                      shortened((one.b.largest ? one.b : one.a).object, kChangedObjectWidth),
                      remark.empty() ? "" : ", ", remark)}});
  }
  std::vector<Column> columns;
  for (const char* title : {"share A", "share B", "points  "})
    columns.push_back({title, Align::Right});
  if (diff.has_counts) {
    columns.push_back({is_time ? "time A" : "count A", Align::Right, "count A"});
    columns.push_back({is_time ? "time B" : "count B", Align::Right, "count B"});
    columns.push_back({"change  ", Align::Right});
  }
  columns.push_back({"function"});
  std::string text = rows.empty() ? "" : Table(std::move(columns), rows).text();
  if (const std::size_t more = diff.functions.size() - rows.size(); more != 0) {
    text += fmt::format("{} not listed, {} of them marked; --json and --csv list all.\n",
                        count_of(more, "function"), marked_left_out);
  }
  if (!diff.has_counts) return text;
  return text + fmt::format("The whole program: {} -> {}, {}\n", count(diff.whole.a),
                            count(diff.whole.b), trim(count_change_text(diff.whole)));
}

std::string compared_profile_text(std::string_view side, const ComparedProfile& one) {
  const ProfileEvent& first = one.result.events.front();
  return fmt::format("{}: {}\n   {} of {}, on {}\n", side, printable(one.result.entry->name),
                     count_of(first.samples, "sample"), event_phrase(first.name),
                     describe_source(one.source));
}

}  // namespace

std::string render_profile_diff(const ProfileDiff& diff, const ComparedProfile& a,
                                const ComparedProfile& b, Format format) {
  const std::string& event = a.result.events.front().name;
  if (format == Format::Text) {
    return fmt::format(
        "{}{}\n{}\n* More than sampling error. That does not cover the noise between two runs.\n"
        "A share also moves when other functions do.\n",
        compared_profile_text("A", a), compared_profile_text("B", b),
        function_changes_text(diff, is_time_event(event)));
  }
  Row document =
      source_fields(a.source, b.source) + Row{{"command_a", a.result.entry->name},
                                              {"command_b", b.result.entry->name},
                                              {"event", event},
                                              {"samples_a", a.result.events.front().samples},
                                              {"samples_b", b.result.events.front().samples},
                                              {"whole", change_fields(diff.whole)},
                                              {"warnings", diff.warnings}};
  document.push_back({"functions", Cell::lines(each_of(diff.functions, function_change_row))});
  return data_text(document, format,
                   "backend_a,core_a,backend_b,core_b,event,function,object_a,object_b,only_in,"
                   "share_a,share_b,share_change,share_differs,count_a,count_b,count_change,"
                   "count_differs,limit_a,limit_b");
}

}  // namespace m1pmu
