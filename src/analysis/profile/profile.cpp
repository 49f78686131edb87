#include "analysis/profile/profile.h"

#include <algorithm>
#include <map>

#include "analysis/profile/charges.h"

namespace m1pmu {

ProfileResult summarize_profile(const Entry& entry, const Source&, const EventTable& table,
                                const std::vector<std::string>&) {
  ProfileResult result{
      .entry = &entry, .warnings = entry.ran.warnings, .assumptions = entry.ran.assumptions};
  const ProfileEntry& profile = result.profile();
  std::map<std::string_view, std::size_t> by_name;
  std::vector<std::size_t> merged;
  for (const SampledEvent& event : profile.events) {
    const auto [place, is_new] = by_name.emplace(event.name, by_name.size());
    if (is_new) result.events.push_back({event.name});
    merged.push_back(place->second);
  }
  Charges charges = charge_samples(profile, merged, table);
  result.places = std::move(charges.places);
  std::vector<double> totals(result.events.size());
  for (std::size_t i = 0; i < merged.size(); ++i) {
    totals[merged[i]] += charges.events[i].total.weight;
    result.events[merged[i]].samples += charges.events[i].total.samples;
  }
  for (std::uint32_t f = 0; f < profile.functions.size(); ++f) {
    FunctionProfile one{.function = f};
    one.shares.resize(totals.size());
    one.samples.resize(totals.size());
    for (std::size_t i = 0; i < merged.size(); ++i) {
      const Charge& charge = charges.of(f)[i];
      if (charge.weight == 0) continue;
      one.shares[merged[i]] = one.shares[merged[i]].value_or(0) + charge.weight / totals[merged[i]];
      one.samples[merged[i]] += charge.samples;
    }
    if (std::ranges::all_of(one.samples, [](double samples) { return samples == 0; })) continue;
    one.share = one.shares.front().value_or(0);
    result.functions.push_back(std::move(one));
  }
  std::stable_sort(result.functions.begin(), result.functions.end(),
                   [](const auto& a, const auto& b) { return a.share > b.share; });
  return result;
}

const ListedInstruction* find_listed(const ProfileEntry& profile, const CodePlace& place) {
  const auto before = [](const CodePlace& a, const CodePlace& b) { return a < b; };
  const auto found =
      std::lower_bound(profile.listing.begin(), profile.listing.end(), place, before);
  return found == profile.listing.end() || before(place, *found) ? nullptr : &*found;
}

}  // namespace m1pmu
