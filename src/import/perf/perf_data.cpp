#include "import/perf/perf_data.h"

#include <elf.h>
#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <fstream>

#include "analysis/programs/stat_recording.h"
#include "base/text.h"
#include "import/perf/recorded_events.h"

namespace m1pmu {
namespace {

std::optional<std::uint16_t> elf_machine_of(const std::string& architecture) {
  if (architecture == "aarch64") return EM_AARCH64;
  return std::nullopt;  // a profile of x86-64 may have i386 programs too, so it is not checked
}

// perf can unwind copies of the stack only for its own architecture. For another it prints no
// address at all, not even the sample's own, so the call chains must be turned off.
CallChains usable_chains(const PerfHeader& header) {
  utsname ours{};
  uname(&ours);
  const bool copies = std::ranges::any_of(header.events, &RecordedEvent::copies_stack);
  return copies && header.fact("arch") != ours.machine ? CallChains::Ignore : CallChains::Read;
}

BuildIds recorded_build_ids(const PerfTool& perf, const std::filesystem::path& path,
                            const PerfHeader& header, bool every_object) {
  // If the header has no build ids, perf would read all the samples to list them. That is skipped,
  // since the ids then come with the mappings. Only --with-hits lists the objects that have no id,
  // which --binary needs.
  if (every_object) return parse_build_ids(perf.read(path, {"buildid-list", "--with-hits"}));
  if (header.fact("missing features").find("BUILD_ID") != std::string::npos) return {};
  return parse_build_ids(perf.read(path, {"buildid-list"}));
}

// What follows "--" in perf's command line, or else the file's name.
std::string recorded_command(const PerfHeader& header, const std::filesystem::path& path) {
  const std::string line = header.fact("cmdline");
  const std::size_t dashes = line.find(" -- ");
  return dashes == line.npos ? path.filename().string() : line.substr(dashes + 4);
}

std::uint64_t samples_in(const Recording& part) {
  std::uint64_t samples = 0;
  for (const Arrival& arrival : part.entries.front().as<ProfileEntry>().arrivals)
    samples += arrival.samples;
  return samples;
}

void describe_import(ProfilePart& part, const PerfHeader& header, const ObjectStore& store,
                     const std::filesystem::path& path) {
  part.entry.name = recorded_command(header, path);
  part.source.credit = fmt::format("perf record, from {}", path.filename().string());
  for (const auto& [ours, theirs] :
       {std::pair{"kernel", "os release"}, {"perf", "perf version"}, {"processor", "cpudesc"}}) {
    if (!header.fact(theirs).empty()) part.source.machine[ours] = header.fact(theirs);
  }
  std::vector<std::string>& assumptions = part.entry.ran.assumptions;
  for (const std::string& object : store.unconfirmed()) {
    assumptions.push_back(fmt::format(
        "The file of --binary is the {} that ran. No build id was recorded to confirm it.",
        object));
  }
  if (part.source.chip != kOtherChip && part.source.core == kAnyCore) {
    assumptions.emplace_back(
        "The samples may be of both types of core, as the events name no PMU. If the program was "
        "pinned, `import --core` says to which type.");
  }
}

}  // namespace

bool is_perf_data(const std::filesystem::path& path) {
  std::error_code absent;
  const std::filesystem::path file = is_directory(path, absent) ? path / "data" : path;
  std::string start(kPerfDataMagic.size(), 0);
  // Only a regular file is examined, since reading from a pipe would take those bytes from its real
  // reader.
  return is_regular_file(file, absent) &&
         std::ifstream(file).read(start.data(), std::ssize(start)) && start == kPerfDataMagic;
}

ImportedReadings import_perf_data(const std::filesystem::path& path,
                                  const std::vector<std::filesystem::path>& binaries,
                                  const ImportOptions& options) {
  const PerfTool perf = PerfTool::find();
  const PerfHeader header = parse_perf_header(perf.read(path, {"report", "--header-only"}));
  if (header.events.empty()) {
    throw Error(ErrorKind::Recording,
                "it does not say which events it has, as when it is cut short or `perf record` "
                "was killed. Copy or record it again",
                path);
  }
  const Chip* chip = recorded_chip(header);
  if (options.chip && chip != nullptr && *chip == unknown_chip()) chip = &find_chip(*options.chip);
  if (options.chip && (chip == nullptr || chip->name != *options.chip)) {
    throw Error(
        ErrorKind::Usage,
        fmt::format("it was recorded on {}, not on {}; leave out --chip",
                    chip != nullptr ? chip->phrase() : "another CPU than Apple's", *options.chip),
        path);
  }
  const EventTable table = chip ? options.load_events(*chip) : EventTable(unknown_chip());
  std::vector<ProfilePart> parts = recorded_parts(header, chip, options.core, table);
  const ObjectStore store(recorded_build_ids(perf, path, header, !binaries.empty()),
                          elf_machine_of(header.fact("arch")), binaries);
  for (ProfilePart& part : parts) describe_import(part, header, store, path);
  read_samples(perf, path, store, usable_chains(header), table, parts);

  ImportedReadings readings;
  for (ProfilePart& part : parts) {
    if (part.entry.as<ProfileEntry>().arrivals.empty()) continue;
    readings.parts.emplace_back(Recording{part.source}).entries.push_back(std::move(part.entry));
  }
  if (readings.parts.empty()) {
    throw Error(ErrorKind::Recording,
                "it has no samples. Record a longer run, or give `perf record` a shorter period",
                path);
  }
  std::ranges::stable_sort(readings.parts, std::greater(), samples_in);
  return readings;
}

}  // namespace m1pmu
