#include "render/profile/profile_rows.h"

#include <algorithm>

#include "render/format/csv.h"
#include "render/metrics/metrics.h"
#include "render/profile/wording.h"

namespace m1pmu {
namespace {

Row function_identity(const ProfileEntry& profile, std::uint32_t index, const char* name_key) {
  const ProfiledFunction& function = profile.functions[index];
  return {{name_key, function.name, "function"}, {"object", profile.objects[function.object].path}};
}

Row function_json_row(const ProfileResult& result, const FunctionProfile& one) {
  Row shares;
  for (std::size_t i = 0; i < result.events.size(); ++i)
    shares.push_back({result.events[i].name, one.shares[i]});
  return function_identity(result.profile(), one.function, "name") +
         Row{{"address", address_text(result.profile().functions[one.function].address)},
             {"share", one.share},
             {"samples", one.samples.front()},
             {"events", std::move(shares)}} +
         sampled_metrics_fields(one.metrics);
}

// A line for each event of which a function has samples.
std::vector<Row> function_csv_rows(const ProfileResult& result) {
  return each_of(result.functions, [&](const FunctionProfile& one) {
    std::vector<Row> lines;
    for (std::size_t i = 0; i < result.events.size(); ++i) {
      if (one.samples[i] == 0) continue;
      lines.push_back({{"event", result.events[i].name},
                       {"share", one.shares[i]},
                       {"samples", one.samples[i]}});
    }
    Row row = function_identity(result.profile(), one.function, "name");
    row.push_back({"events", Cell::lines(std::move(lines))});
    if (one.metrics.values.empty()) return row;
    for (const std::string_view name : kShareNames)
      row.push_back({std::string(name), one.metrics.value(name)});
    row.push_back({"full_unit", full_unit_name(one.metrics)});
    return row;
  });
}

// Those of the whole program come first, and have no function.
std::vector<Row> profile_metric_rows(const ProfileResult& result) {
  std::vector<Row> rows;
  const auto add = [&](const Row& owner, const MetricReport& report) {
    for (const MetricValue& value : report.values) {
      if (value.value || owner.empty()) rows.push_back(owner + metric_row(value));
    }
  };
  add({}, result.whole);
  for (const FunctionProfile& one : result.functions)
    add(function_identity(result.profile(), one.function, "name"), one.metrics);
  return rows;
}

Row hot_place_fields(const ProfileEntry& profile, const HotPlace& place) {
  static const ListedInstruction unlisted;
  const ListedInstruction* found = find_listed(profile, place);
  const ListedInstruction& listed = found != nullptr ? *found : unlisted;
  return Row{{"address", address_text(place.address)}} +
         function_identity(profile, place.function, "function") +
         Row{{"file", text_or_none(listed.file)},
             {"line", listed.file.empty() ? Cell() : Cell(listed.line)},
             {"text", text_or_none(listed.text)},
             {"share", place.share},
             {"samples", place.samples}};
}

Row hot_place_fields(const ProfileEntry& profile, const UncertainArrival& arrival) {
  std::vector<Row> before = each_of(arrival.before, [&](const HotPlace& place) {
    Row row = hot_place_fields(profile, place);
    for (Field& field : row) field.column.insert(0, "before_");
    return row;
  });
  const bool has_lines = !before.empty();
  return hot_place_fields(profile, static_cast<const HotPlace&>(arrival)) +
         Row{{"charged_to",
              arrival.charged_to ? Cell(profile.functions[*arrival.charged_to].name) : Cell()},
             {"before", Cell::lines(std::move(before))}} +
         only_if(!has_lines, own_line());
}

// The hottest places of all events in one list, the largest share first.
template <typename Place>
std::vector<Row> ranked_place_rows(const ProfileResult& result,
                                   std::vector<Place> EventPlaces::*list) {
  std::vector<std::pair<std::size_t, const Place*>> places;
  for (std::size_t event = 0; event < result.places.size(); ++event) {
    const std::vector<Place>& all = result.places[event].*list;
    for (std::size_t i = 0; i < std::min(all.size(), kHotPlacesShown); ++i)
      places.emplace_back(event, &all[i]);
  }
  std::ranges::stable_sort(places, std::greater(),
                           [](const auto& one) { return one.second->share; });
  return each_of(places, [&](const auto& one) {
    return Row{{"event", result.events[one.first].name}} +
           hot_place_fields(result.profile(), *one.second);
  });
}

std::vector<Row> hot_rows(const ProfileResult& result) {
  return ranked_place_rows(result, &EventPlaces::hot);
}

std::vector<Row> uncertain_rows(const ProfileResult& result) {
  return ranked_place_rows(result, &EventPlaces::uncertain);
}

std::vector<Row> sampled_event_rows(const ProfileResult& result) {
  std::vector<Row> rows;
  for (std::size_t i = 0; i < result.events.size(); ++i) {
    const ProfileEvent& event = result.events[i];
    const SampledEvent& sampled = sampled_event(result, i);
    rows.push_back({{"name", event.name, "event"},
                    {"period", sampled.period == 0 ? Cell() : Cell(sampled.period)},
                    {"samples", event.samples},
                    {"timing", kSampleTimingNames.at(static_cast<std::size_t>(sampled.timing))},
                    {"moved", event.moved},
                    {"uncharged", event.uncharged}});
  }
  return rows;
}

Row profile_run_fields(const ProfileResult& result) {
  const ProfileEntry& profile = result.profile();
  return Row{{"name", result.entry->name, "command"}} + status_fields(result.entry->failure) +
         Row{{"bad_end", text_or_none(profile.bad_end)},
             {"lost_samples", profile.lost_samples},
             {"throttles", profile.throttles},
             {"warnings", Cell(result.warnings, " | ")},
             {"assumptions", Cell(result.assumptions, " | ")}};
}

}  // namespace

Row sampled_metrics_fields(const MetricReport& report) {
  const auto any_value = [&](std::string_view group) {
    return std::ranges::any_of(report.values, [&](const MetricValue& one) {
      return one.value && one.metric->group == group;
    });
  };
  const Row all = metrics_fields(report);
  const auto field = [&](const char* key, bool is_known) {
    const auto found = std::ranges::find(all, key, &Field::key);
    return is_known && found != all.end() ? *found : Field{key};
  };
  return {field("topdown", any_value(kTopdownGroup)),
          field("units", any_value(kUnitsGroup)),
          field("bottleneck", true),
          field("ratios", true),
          {"notes", report.notes}};
}

Row profile_row(const ProfileResult& result) {
  const ProfileEntry& profile = result.profile();
  const auto object = [&](const ObjectShare& one) {
    return Row{{"path", profile.objects[one.object].path},
               {"build_id", text_or_none(profile.objects[one.object].build_id)},
               {"share", one.share}};
  };
  std::vector<std::string> unchecked;
  for (const MetricValue& value : result.whole.values) {
    if (!value.metric->checked) unchecked.emplace_back(value.metric->name);
  }
  Row row = profile_run_fields(result) + Row{{"events", sampled_event_rows(result)}} +
            sampled_metrics_fields(result.whole) +
            Row{{"unchecked", unchecked}, {"objects", each_of(object_shares(result), object)}};
  // An initializer list would copy these, which can be long.
  row.push_back({"functions", each_of(result.functions, [&](const FunctionProfile& one) {
                   return function_json_row(result, one);
                 })});
  row.push_back({"hot", hot_rows(result)});
  row.push_back({"uncertain", uncertain_rows(result)});
  return row;
}

std::vector<std::string> profile_csv_tables(const Source& source,
                                            const std::vector<ProfileResult>& results) {
  std::vector<std::string> tables;
  const auto add = [&](std::vector<Row> (*rows_of)(const ProfileResult&),
                       const std::string& columns) {
    std::vector<Row> profiles;
    for (const ProfileResult& result : results) {
      std::vector<Row> rows = rows_of(result);
      if (rows.empty()) continue;
      profiles.push_back(profile_run_fields(result));
      profiles.back().push_back({"rows", Cell::lines(std::move(rows))});
    }
    if (profiles.empty()) return;
    tables.push_back(csv_text(results_document(source, std::move(profiles)),
                              "backend,chip,core,command," + columns));
  };
  const std::string place = "event,address,function,object,file,line,text,share,samples";
  add(function_csv_rows,
      "function,object,event,share,samples,useful,delivery,processing,discarded,full_unit");
  add(profile_metric_rows, "function,object,metric,value,missing,checked");
  add(hot_rows, place);
  add(uncertain_rows, place +
                          ",charged_to,before_address,before_function,before_file,before_line,"
                          "before_text,before_share");
  add(sampled_event_rows,
      "event,period,samples,timing,moved,uncharged,lost_samples,throttles,bad_end,warnings,"
      "assumptions");
  return tables;
}

}  // namespace m1pmu
