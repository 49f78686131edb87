#include "render/profile/profile_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "render/format/table.h"
#include "render/metrics/metrics.h"
#include "render/profile/wording.h"

namespace m1pmu {
namespace {

struct ProfileAmounts {
  std::size_t functions;
  std::size_t objects;
  std::size_t places;  // hot places for each event, and as many uncertain arrivals
  std::size_t causes;  // possible causes for each uncertain arrival
  double least_share;  // anything with a smaller share is left out
};
constexpr ProfileAmounts kProfileSummary{15, 6, 5, 3, 0.005};
constexpr ProfileAmounts kWholeProfile{200, 200, kHotPlacesShown, 8, 0};

// A function with this share of any shown event is listed, whatever its rank.
constexpr double kLargeEventShare = 0.05;
constexpr std::size_t kMostVerdicts = 3;
constexpr std::size_t kMostPlaceLists = 6;
// An event with fewer samples gets no list of its hottest instructions, which would be mere chance.
constexpr std::uint64_t kFewestSamplesListed = 20;

// In characters.
constexpr std::size_t kProfileWidth = 100;
constexpr std::size_t kLeastNameWidth = 30;
constexpr std::size_t kObjectWidth = 20;
constexpr std::size_t kSourceWidth = 22;
constexpr std::size_t kInstructionWidth = 36;

// By kShareNames.
constexpr std::array<std::string_view, 4> kShareTitles = {"useful", "deliv", "proc", "disc"};

// A column of the table of functions, with a cell for each.
struct FigureColumn {
  std::string title;
  std::string meaning;  // if the title does not say it
  std::vector<std::string> cells;

  bool is_blank() const { return std::ranges::all_of(cells, &std::string::empty); }
};

// Sentences as lines of a terminal. All but the first line are indented.
std::string wrapped_sentences(std::string_view sentences, std::size_t indent = 0) {
  std::string text(indent, ' ');
  std::size_t line_start = 0;
  std::string_view gap;
  for (const std::string_view word : split_words(sentences)) {
    if (!gap.empty() && text.size() - line_start + word.size() >= kProfileWidth) {
      line_start = text.size() + 1;
      text.append("\n").append(indent + 1, ' ');
    }
    text.append(gap).append(word);
    gap = " ";
  }
  return text + '\n';
}

class ProfileWriter {
 public:
  ProfileWriter(const ProfileResult& result, const EventTable& table, bool every_detail)
      : result_(result),
        profile_(result.profile()),
        everything_(every_detail),
        amounts_(everything_ ? kWholeProfile : kProfileSummary),
        events_(shown_events(result, table)),
        objects_(object_shares(result)) {
    for (const FunctionProfile& one : result.functions) {
      const auto is_large = [&](const ShownEvent& event) {
        return one.shares[event.index] >= kLargeEventShare;
      };
      const bool is_top = listed_.size() < amounts_.functions && one.share >= amounts_.least_share;
      // In a flat profile, such as that of a stripped program, no function may reach the least
      // share. List the first few anyway.
      const bool is_first = listed_.size() < amounts_.places && one.share > 0;
      if (is_top || is_first || std::ranges::any_of(events_, is_large)) listed_.push_back(&one);
    }
  }

  std::string text() const {
    std::string text = fmt::format("Profile of {}\n", printable(result_.entry->name)) +
                       wrapped_sentences(sampling_sentence(result_, events_));
    if (const auto& failure = result_.entry->failure)
      text += describe_failure(result_.entry->name, *failure) + '\n';
    for (const std::string& warning : result_.warnings)
      text += wrapped_sentences("warning: " + printable(warning));
    text += functions_text() + verdicts_text() + objects_text();
    for (std::size_t event = 0, count = 0; event < result_.events.size(); ++event) {
      if (everything_ || (has_places_of_interest(event) && ++count <= kMostPlaceLists))
        text += places_text(event);
    }
    if (const std::string whole = whole_program_text(result_); !whole.empty())
      text += "\nThe whole program\n" + whole;
    if (!result_.assumptions.empty()) text += '\n';
    for (const std::string& assumption : result_.assumptions)
      text += wrapped_sentences("assumed: " + printable(assumption));
    return text;
  }

 private:
  std::string cut(std::string_view text, std::size_t most) const {
    return everything_ ? printable(text) : shortened(text, most);
  }

  bool is_in_main_object(std::uint32_t function) const {
    return !objects_.empty() && profile_.functions[function].object == objects_.front().object;
  }

  std::string object_name(std::uint32_t object) const {
    return cut(file_name_of(profile_.objects[object].path), kObjectWidth);
  }

  // The function's name, followed by its object unless that is the object with the largest share.
  std::string function_label(std::uint32_t index, std::size_t width) const {
    const ProfiledFunction& function = profile_.functions[index];
    if (is_in_main_object(index)) return cut(function.name, width);
    const std::string object = fmt::format(" ({})", object_name(function.object));
    const std::size_t taken = std::min(object.size(), width / 4);
    return cut(function.name, width - taken) + object;
  }

  std::vector<FigureColumn> figure_columns() const {
    std::vector<FigureColumn> columns;
    const auto add = [&](std::string_view title, std::string_view meaning, const auto& cell) {
      FigureColumn column{std::string(title), std::string(meaning == title ? "" : meaning),
                          each_of(listed_, [&](const FunctionProfile* one) { return cell(*one); })};
      if (!column.is_blank()) columns.push_back(std::move(column));
    };
    const auto add_event = [&](const ShownEvent& event) {
      add(event.title, result_.events[event.index].name, [&](const FunctionProfile& one) {
        return one.shares[event.index] ? sampled_share_text(*one.shares[event.index]) : "";
      });
    };
    add_event(events_.front());
    const bool topdown = result_.whole.topdown;
    for (std::size_t i = 0; topdown && i < kShareNames.size(); ++i) {
      add(kShareTitles[i], kShareNames[i], [&](const FunctionProfile& one) {
        const std::optional<double> share = one.metrics.value(kShareNames[i]);
        return share ? fmt::format("{:.0f}%", 100 * *share) : "";
      });
    }
    const bool has_shares = columns.size() > 1;
    add("full", "the unit whose pipes are full",
        [](const FunctionProfile& one) { return std::string(full_unit_name(one.metrics)); });
    // Events with a short title, such as misses and mispredicts, come first, so that they are kept
    // if the line has no room for every column.
    for (const bool is_titled : {true, false}) {
      for (const ShownEvent& event : std::span(events_).subspan(1)) {
        if ((event.title != result_.events[event.index].name) == is_titled) add_event(event);
      }
    }
    for (const MetricValue& whole : result_.whole.values) {
      if (topdown && (whole.metric->group != kRatiosGroup || (has_shares && !everything_)))
        continue;
      add(whole.metric->name, "", [&](const FunctionProfile& one) {
        const MetricValue* own = one.metrics.find(whole.metric->name);
        return own != nullptr && own->value ? metric_value_text(*own) : "";
      });
    }
    return columns;
  }

  std::string functions_text() const {
    if (listed_.empty()) return "\nNo function has a sample.\n";
    std::vector<FigureColumn> figures;
    std::vector<std::string> left_out;
    std::vector<Column> columns;
    std::size_t used = 0;
    for (FigureColumn& figure : figure_columns()) {
      const std::size_t needed =
          2 + std::max(figure.title.size(),
                       std::ranges::max(each_of(figure.cells, &std::string::size)));
      if (!everything_ && used != 0 && used + needed + kLeastNameWidth > kProfileWidth) {
        left_out.push_back(figure.title);
        continue;
      }
      used += needed;
      columns.push_back({figure.title, Align::Right});
      figures.push_back(std::move(figure));
    }
    columns.push_back({"function"});
    const std::size_t width = kProfileWidth - std::min(used, kProfileWidth - kLeastNameWidth);
    Table rows(std::move(columns));
    for (std::size_t i = 0; i < listed_.size(); ++i) {
      auto cells = each_of(figures, [&](const FigureColumn& figure) { return figure.cells[i]; });
      cells.push_back(function_label(listed_[i]->function, width));
      rows.add(std::move(cells));
    }
    return '\n' + rows.text() + uncharged_text() + rest_text() + legend_text(figures, left_out);
  }

  std::string uncharged_text() const {
    const double share = result_.events.front().uncharged;
    if (share == 0) return {};
    return fmt::format("{} is charged to no function, and is listed below.\n",
                       sampled_share_text(share));
  }

  std::string rest_text() const {
    const std::size_t more = result_.functions.size() - listed_.size();
    if (more == 0) return {};
    double share = 0;
    for (const FunctionProfile& one : result_.functions) share += one.share;
    for (const FunctionProfile* one : listed_) share -= one->share;
    return fmt::format("{} is in {}; {}--json and --csv list all.\n",
                       sampled_share_text(share < 1e-12 ? 0 : share),
                       count_of(more, "more function"),
                       everything_ ? "" : "--all lists more, and ");
  }

  std::string legend_text(const std::vector<FigureColumn>& figures,
                          const std::vector<std::string>& left_out) const {
    std::vector<std::string> meanings;
    bool has_blank = false;
    for (const FigureColumn& figure : figures) {
      if (!figure.meaning.empty())
        meanings.push_back(fmt::format("{}: {}", figure.title, figure.meaning));
      has_blank = has_blank || (figure.title != "full" && std::ranges::count(figure.cells, "") > 0);
    }
    std::string text = meanings.empty() ? "" : fmt::format("{}. ", fmt::join(meanings, "; "));
    if (!left_out.empty()) text += fmt::format("--all adds {}. ", first_few(left_out));
    if (has_blank) text += "A blank means that the samples do not support a figure. ";
    if (!objects_.empty()) {
      text += fmt::format("Code is in {} unless another object is named.",
                          object_name(objects_.front().object));
    }
    return wrapped_sentences(printable(text));
  }

  std::string verdicts_text() const {
    std::string text;
    std::size_t count = 0;
    for (const FunctionProfile* one : listed_) {
      const std::optional<Bottleneck>& limit = one->metrics.bottleneck;
      if (!limit || (!everything_ && (one->share < kLargeEventShare || ++count > kMostVerdicts)))
        continue;
      text += wrapped_sentences(
          fmt::format("{}: {}", function_label(one->function, kLeastNameWidth), limit->sentence));
    }
    return text.empty() ? text : '\n' + text;
  }

  std::string objects_text() const {
    if (objects_.empty() || (objects_.size() == 1 && objects_.front().unnamed == 0)) return {};
    Table rows({{events_.front().title, Align::Right}, {"object"}, {""}});
    for (std::size_t i = 0; i < std::min(objects_.size(), amounts_.objects); ++i) {
      const ObjectShare& one = objects_[i];
      const std::string& path = profile_.objects[one.object].path;
      rows.add({sampled_share_text(one.share),
                cut(everything_ ? path : file_name_of(path), kProfileWidth / 2),
                one.unnamed == 0 ? ""
                : one.unnamed == one.share
                    ? "no symbols, so addresses stand for functions"
                    : sampled_share_text(one.unnamed) + " is in code with no symbol"});
    }
    if (objects_.size() > amounts_.objects)
      rows.add({"", fmt::format("and {} more", objects_.size() - amounts_.objects)});
    return '\n' + rows.text();
  }

  // Cycles and instructions get no list unless they are the first event, since they are otherwise
  // sampled only as denominators.
  bool has_places_of_interest(std::size_t event) const {
    const std::string& name = result_.events[event].name;
    const bool has_enough = everything_ || result_.events[event].samples >= kFewestSamplesListed;
    return event == 0 || (has_enough && name != "cycles" && name != "instructions" &&
                          std::ranges::count(events_, event, &ShownEvent::index) != 0);
  }

  template <typename Place>
  std::span<const Place> largest(const std::vector<Place>& places, std::size_t most) const {
    std::size_t count = std::min<std::size_t>(places.size(), 1);
    while (count < std::min(places.size(), most) && places[count].share >= amounts_.least_share)
      ++count;
    return {places.data(), count};
  }

  std::string code_text(std::span<const HotPlace> places, int indent) const {
    Table rows({{"", Align::Right}, {"", Align::Right}, {""}, {""}, {""}});
    for (const HotPlace& place : places) {
      const ListedInstruction* listed = find_listed(profile_, place);
      const bool has_source = listed != nullptr && !listed->file.empty();
      rows.add({sampled_share_text(place.share), address_text(place.address),
                function_label(place.function, kLeastNameWidth),
                has_source ? cut(fmt::format("{}:{}", file_name_of(listed->file), listed->line),
                                 kSourceWidth)
                           : "",
                listed != nullptr ? cut(listed->text, kInstructionWidth) : ""});
    }
    return rows.text(indent);
  }

  std::string places_text(std::size_t event) const {
    const auto& [hot, uncertain] = result_.places[event];
    if (hot.empty() && uncertain.empty()) return {};
    const std::string_view remark = skid_remark(result_, event);
    std::string text = fmt::format(
        "\nHottest instructions by {}{}{}\n{}", event_phrase(result_.events[event].name),
        remark.empty() ? "" : ", ", remark, code_text(largest(hot, amounts_.places), 2));
    if (uncertain.empty()) return text;
    double share = 0;
    for (const UncertainArrival& one : uncertain) share += one.share;
    text += fmt::format("  The cause of {} is not certain:\n", sampled_share_text(share));
    for (const UncertainArrival& one : largest(uncertain, amounts_.places)) {
      text += wrapped_sentences(arrival_sentence(profile_, one) +
                                    (one.before.empty() ? ". What ran before is not known."
                                                        : ". What may have run just before:"),
                                2) +
              code_text(largest(one.before, amounts_.causes), 6);
    }
    return text;
  }

  const ProfileResult& result_;
  const ProfileEntry& profile_;
  bool everything_;
  ProfileAmounts amounts_;
  std::vector<ShownEvent> events_;
  std::vector<ObjectShare> objects_;
  std::vector<const FunctionProfile*> listed_;
};

}  // namespace

std::string profile_text(const ProfileResult& result, const EventTable& table, bool every_detail) {
  return ProfileWriter(result, table, every_detail).text();
}

}  // namespace m1pmu
