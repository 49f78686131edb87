#include "render/atlas/profile_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "render/metrics/metrics.h"
#include "render/profile/wording.h"

namespace m1pmu {
namespace {

constexpr std::size_t kAtlasFunctions = 1000;
// A function or an instruction with this share of any event is always kept.
constexpr double kAtlasLeastShare = 0.001;
constexpr std::size_t kAtlasFrames = 3000;
constexpr double kLeastFrameShare = 0.0002;
constexpr std::size_t kAtlasNameLength = 300;
// Of a longer function, only the instructions near those with kAtlasLeastShare are shown.
constexpr std::size_t kLongestWholeFunction = 300;
constexpr std::size_t kListingContext = 6;
constexpr std::size_t kAtlasCauses = 4;

// Each list has a share for each event that the page shows.
struct InstructionShares {
  std::vector<double> caused;
  std::vector<double> perhaps;  // of samples that it may have caused
  bool has_arrivals = false;    // whose cause is not certain

  bool is_notable() const {
    return has_arrivals ||
           std::max(std::ranges::max(caused), std::ranges::max(perhaps)) >= kAtlasLeastShare;
  }
};

class AtlasProfileWriter {
 public:
  AtlasProfileWriter(const ProfileResult& result, const EventTable& table)
      : result_(result), profile_(result.profile()), events_(shown_events(result, table)) {}

  Json write() {
    gather_instructions();
    for (const FunctionProfile& one : result_.functions) charged_[one.function] = &one;
    for (const FunctionProfile& one : result_.functions) {
      const auto is_notable = [&](const ShownEvent& event) {
        return one.shares[event.index] >= kAtlasLeastShare;
      };
      if (functions_.size() < kAtlasFunctions || std::ranges::any_of(events_, is_notable))
        place_of(one.function);
    }
    Json frames = pruned_frames();
    const auto event_json = [&](const ShownEvent& event) {
      return Json{{"name", event_phrase(result_.events[event.index].name)},
                  {"title", event.title},
                  {"skid", skid_remark(result_, event.index)}};
    };
    const auto is_left_out = [&](const FunctionProfile& one) {
      return !places_.contains(one.function);
    };
    return {{"command", result_.entry->name},
            {"sampled", sampling_sentence(result_, events_)},
            {"events", each_of(events_, event_json)},
            {"whole", whole_program_text(result_)},
            {"warnings", result_.warnings},
            {"assumptions", result_.assumptions},
            {"left_out", std::ranges::count_if(result_.functions, is_left_out)},
            {"functions", std::move(functions_)},
            {"frames", std::move(frames)}};
  }

 private:
  InstructionShares& shares_at(const CodePlace& place) {
    const std::vector<double> zeros(events_.size());
    return instructions_.try_emplace(place, InstructionShares{zeros, zeros}).first->second;
  }

  void gather_instructions() {
    for (const ListedInstruction& listed : profile_.listing) shares_at(listed);
    // Without the program's file there is no listing, and the hottest addresses stand for it.
    for (const ShownEvent& event : events_) {
      const std::vector<HotPlace>& hot = result_.places[event.index].hot;
      for (std::size_t i = 0; i < std::min(hot.size(), kHotPlacesShown); ++i) shares_at(hot[i]);
    }
    for (std::size_t column = 0; column < events_.size(); ++column) {
      const auto& [hot, uncertain] = result_.places[events_[column].index];
      for (std::size_t i = 0; i < std::min(uncertain.size(), kHotPlacesShown); ++i)
        add_arrival(uncertain[i], column);
      for (const HotPlace& place : hot) {
        if (instructions_.contains(place)) shares_at(place).caused[column] = place.share;
      }
      for (const UncertainArrival& arrival : uncertain) {
        for (const HotPlace& place : arrival.before) {
          if (instructions_.contains(place)) shares_at(place).perhaps[column] += place.share;
        }
      }
    }
  }

  // A sample is listed under the function where it arrived, and under each that may have caused it.
  void add_arrival(const UncertainArrival& arrival, std::size_t column) {
    shares_at(arrival).has_arrivals = true;
    Json json = {{"event", column},
                 {"sentence", arrival_sentence(profile_, arrival)},
                 {"before", Json::array()}};
    std::vector<std::uint32_t> functions = {arrival.function};
    for (std::size_t i = 0; i < std::min(arrival.before.size(), kAtlasCauses); ++i) {
      const HotPlace& place = arrival.before[i];
      const ListedInstruction* listed = find_listed(profile_, place);
      json["before"].push_back({{"function", name_for_page(place.function)},
                                {"address", address_text(place.address)},
                                {"text", listed != nullptr ? listed->text : ""},
                                {"share", json_number(place.share)}});
      if (std::ranges::count(functions, place.function) == 0) functions.push_back(place.function);
    }
    for (const std::uint32_t function : functions) arrivals_[function].push_back(json);
  }

  std::string name_for_page(std::uint32_t function) const {
    return shortened(profile_.functions[function].name, kAtlasNameLength);
  }

  // Each is [address, text, source, caused, perhaps, has arrivals], and null stands for a gap.
  Json code_of(std::uint32_t function) const {
    std::vector<const std::pair<const CodePlace, InstructionShares>*> all;
    for (auto at = instructions_.lower_bound({function, 0});
         at != instructions_.end() && at->first.function == function; ++at) {
      all.push_back(&*at);
    }
    const auto rounded = [](const std::vector<double>& shares) {
      return std::ranges::max(shares) == 0 ? Json::array() : json_of(Cell(shares));
    };
    Json code = Json::array();
    for (std::size_t i = 0; i < all.size(); ++i) {
      const bool is_shown = all.size() <= kLongestWholeFunction ||
                            std::any_of(all.begin() + (i - std::min(i, kListingContext)),
                                        all.begin() + std::min(i + kListingContext + 1, all.size()),
                                        [](const auto* near) { return near->second.is_notable(); });
      if (!is_shown) {
        if (code.empty() || !code.back().is_null()) code.push_back(nullptr);
        continue;
      }
      const auto& [place, shares] = *all[i];
      const ListedInstruction* listed = find_listed(profile_, place);
      const bool has_source = listed != nullptr && !listed->file.empty();
      code.push_back(
          {address_text(place.address), listed != nullptr ? listed->text : "",
           has_source ? fmt::format("{}:{}", file_name_of(listed->file), listed->line) : "",
           rounded(shares.caused), rounded(shares.perhaps), shares.has_arrivals});
    }
    return code;
  }

  // Paths lose their folders, since an atlas is made to be published.
  Json function_json(std::uint32_t index) const {
    Json json = {{"name", name_for_page(index)},
                 {"object", file_name_of(profile_.objects[profile_.functions[index].object].path)}};
    if (Json code = code_of(index); !code.empty()) json["code"] = std::move(code);
    if (arrivals_.contains(index)) json["uncertain"] = arrivals_.at(index);
    if (!charged_.contains(index)) return json;
    const FunctionProfile& one = *charged_.at(index);
    json["shares"] = each_of(
        events_, [&](const ShownEvent& event) { return json_number(one.shares[event.index]); });
    const auto has_value = [](const MetricValue& value) { return value.value.has_value(); };
    if (!std::ranges::any_of(one.metrics.values, has_value)) {
      if (!one.metrics.notes.empty()) json["notes"] = one.metrics.notes;
      return json;
    }
    json["metrics"] = metrics_text(one.metrics);
    json["topdown"] = each_of(
        kShareNames, [&](std::string_view name) { return json_number(one.metrics.value(name)); });
    if (one.metrics.bottleneck) {
      json["limit"] = one.metrics.bottleneck->share;
      json["unit"] = full_unit_name(one.metrics);
      json["sentence"] = one.metrics.bottleneck->sentence;
    }
    return json;
  }

  // The function's index in the page's list. It is added to the list on first use.
  std::size_t place_of(std::uint32_t function) {
    const auto [known, is_new] = places_.try_emplace(function, functions_.size());
    if (is_new) functions_.push_back(function_json(function));
    return known->second;
  }

  // Each is [caller, function, share with its callees, own share]. The first is the root.
  Json pruned_frames() {
    const std::vector<CallNode>& calls = profile_.calls;
    std::vector<double> totals(calls.size());
    for (std::size_t node = calls.size(); node-- > 0;) {
      totals[node] += calls[node].weight;
      if (node != 0) totals[calls[node].caller] += totals[node];
    }
    Json frames = Json::array();
    if (calls.empty() || totals.front() == 0) return frames;
    // A caller has at least its callee's samples and comes before it, so keeping the largest frames
    // never leaves one without its caller.
    std::vector<std::size_t> kept;
    for (std::size_t node = 1; node < calls.size(); ++node) {
      if (totals[node] >= kLeastFrameShare * totals.front()) kept.push_back(node);
    }
    std::ranges::stable_sort(kept, std::greater(), [&](std::size_t node) { return totals[node]; });
    kept.resize(std::min(kept.size(), kAtlasFrames));
    std::map<std::size_t, std::size_t> frame_of = {{0, 0}};
    frames.push_back({nullptr, nullptr, 1, 0});
    for (const std::size_t node : kept) {
      frame_of[node] = frames.size();
      frames.push_back({frame_of.at(calls[node].caller), place_of(calls[node].function),
                        json_number(totals[node] / totals.front()),
                        json_number(calls[node].weight / totals.front())});
    }
    return frames;
  }

  const ProfileResult& result_;
  const ProfileEntry& profile_;
  std::vector<ShownEvent> events_;
  std::map<CodePlace, InstructionShares> instructions_;
  // The keys of these three are indices into ProfileEntry::functions.
  std::map<std::uint32_t, const FunctionProfile*> charged_;
  std::map<std::uint32_t, Json> arrivals_;
  std::map<std::uint32_t, std::size_t> places_;
  Json functions_ = Json::array();
};

}  // namespace

Json atlas_profile(const ProfileResult& result, const EventTable& table) {
  return AtlasProfileWriter(result, table).write();
}

}  // namespace m1pmu
