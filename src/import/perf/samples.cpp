#include "import/perf/samples.h"

#include <fmt/format.h>

#include <deque>
#include <future>

#include "base/text.h"
#include "host/system_files.h"
#include "import/perf/listing.h"
#include "import/perf/profile_builder.h"

namespace m1pmu {
namespace {

// `perf script` does not print throttle records, so `perf report` has to count them.
std::uint64_t count_throttles(const PerfTool& perf, const std::filesystem::path& file) {
  const std::string stats = perf.read(file, {"report", "--stats"});
  const std::string figures = find_field(stats, "THROTTLE events", ':').value_or("0");
  return parse_unsigned(split(figures, ' ').front()).value_or(0);
}

void warn_of_missing_objects(ProfilePart& part, const std::vector<FoundObject>& found) {
  Entry& entry = part.entry;
  const ProfileEntry& profile = entry.as<ProfileEntry>();
  std::vector<bool> has_samples(found.size());
  for (const Arrival& arrival : profile.arrivals)
    has_samples[profile.functions[arrival.function].object] = true;
  std::vector<std::string> absent;
  std::vector<std::string> replaced;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const std::string& path = profile.objects[i].path;
    // Do not warn about kernel modules or the maps of JIT compilers, which the user cannot supply.
    const bool is_file = path.starts_with('/') && !path.starts_with("//") &&
                         !path.ends_with(".map") && path.find(".ko") == path.npos;
    if (has_samples[i] && is_file && !found[i].file)
      (found[i].other_at_path ? replaced : absent).push_back(path);
  }
  const auto warn = [&](const std::vector<std::string>& paths, std::string_view what) {
    if (paths.empty()) return;
    entry.ran.warnings.push_back(fmt::format(
        "{} {}, so samples there have only their offsets in the file. {}", what, first_few(paths),
        part.source.imported() ? "Give --binary the file that ran"
                               : "Leave such files in place until the profile is shown"));
  };
  warn(absent, "this machine does not have");
  warn(replaced, "another build than the recorded one is now at");
}

}  // namespace

void read_samples(const PerfTool& perf, const std::filesystem::path& file, const ObjectStore& store,
                  CallChains chains, const EventTable& table, std::vector<ProfilePart>& parts) {
  std::future<std::uint64_t> throttles =
      std::async(std::launch::async, count_throttles, perf, file);

  std::deque<ProfileBuilder> builders;
  std::vector<std::string> names;
  // For each of `names`, the indexes of its part and its event.
  std::vector<std::pair<std::size_t, std::uint32_t>> owners;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (std::uint32_t event = 0; const std::string& name : parts[part].perf_names) {
      names.push_back(name);
      owners.emplace_back(part, event++);
    }
  }
  ScriptReader reader(names, [&](std::size_t name, std::uint64_t period, auto frames) {
    builders[owners[name].first].add(owners[name].second, period, frames);
  });
  const auto find_object = [&](ProfiledObject& object) {
    object.build_id = reader.build_id_of(object.path);
    if (object.build_id.empty()) object.build_id = store.build_id_of(object.path);
    return store.find(object.path, object.build_id);
  };
  for (ProfilePart& part : parts)
    builders.emplace_back(part.entry.as<ProfileEntry>(), table, find_object);

  std::vector<std::string> command = ScriptReader::arguments(perf.has_script_field("dsoff"));
  std::ranges::copy(store.perf_arguments(), std::back_inserter(command));
  if (chains == CallChains::Ignore) command.emplace_back("--hide-call-graph");
  perf.read(file, command, [&](std::string_view line) { reader.read_line(line); });
  reader.finish();

  const std::uint64_t throttled = throttles.get();
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Entry& entry = parts[i].entry;
    auto& profile = entry.as<ProfileEntry>();
    builders[i].finish();
    profile.lost_samples = reader.lost_samples();
    profile.throttles = throttled;
    warn_of_missing_objects(parts[i], builders[i].found());
    profile.listing = list_hot_code(summarize_profile(entry, parts[i].source, table),
                                    builders[i].found(), entry.ran.warnings);
  }
}

}  // namespace m1pmu
