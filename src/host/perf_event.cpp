#include "host/perf_event.h"

#include <fmt/format.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <initializer_list>

#include "base/text.h"
#include "chip/chip.h"
#include "host/system_files.h"

namespace m1pmu {
namespace {

// The raw event that sysfs lists under one of these names. A raw event works on every kernel,
// whereas only recent kernels let a generic event choose its PMU.
std::optional<PerfEvent> listed_event(const std::filesystem::path& folder, std::uint32_t type,
                                      std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const std::string text = read_system_file(folder / "events" / name).value_or("");
    if (const auto config = parse_unsigned(find_field(text, "event", '=').value_or(""))) {
      return PerfEvent{type, *config};
    }
  }
  return std::nullopt;
}

// The width of the event field, from a format such as "config:0-7".
std::optional<int> event_field_bits(const std::filesystem::path& folder) {
  const std::string format = read_system_file(folder / "format/event").value_or("");
  const std::string field = find_field(format, "config", ':').value_or("");
  const std::optional<std::uint64_t> top = parse_unsigned(split(split(field, ',')[0], '-').back());
  if (!top) return std::nullopt;
  return static_cast<int>(std::min<std::uint64_t>(*top + 1, 16));
}

std::string permission_remedy(const PerfOptions& options, const std::filesystem::path& root) {
  const int needed = options.kernel ? 1 : 2;
  const std::optional<std::string> setting =
      read_system_file(root / "proc/sys/kernel/perf_event_paranoid");
  if (parse_real(setting.value_or("")).value_or(needed) <= needed) {
    return "perf_event_open is forbidden by a container's or a security module's policy. Run "
           "outside the container, or grant CAP_PERFMON";
  }
  return fmt::format(
      "perf is not permitted: kernel.perf_event_paranoid is {}, and {} needs {} or less. Run "
      "`sudo sysctl kernel.perf_event_paranoid={}`, or put that setting in /etc/sysctl.d/",
      setting.value_or(""), options.kernel ? "counting the kernel" : "counting", needed, needed);
}

}  // namespace

PerfEvent PerfPmu::raw(EventId id) const {
  if (id.value >> event_bits == 0) return {type, id.value};
  throw Error(ErrorKind::Usage, fmt::format("event {:#04x} does not fit the {} bits that {} takes",
                                            id.value, event_bits, name));
}

PerfEvent PerfPmu::generic(std::uint64_t config, perf_type_id kind) const {
  const std::uint64_t pmu = cpus.empty() ? 0 : type;
  return {kind, pmu << PERF_PMU_TYPE_SHIFT | config};
}

std::vector<PerfPmu> find_perf_pmus(const std::filesystem::path& root) {
  const std::filesystem::path devices = root / "sys/bus/event_source/devices";
  std::vector<PerfPmu> pmus;
  for (const std::string& name : list_system_folder(devices)) {
    // PMUs outside the cores have a "cpumask" instead.
    const std::filesystem::path folder = devices / name;
    const std::optional<std::string> cpus = read_system_file(folder / "cpus");
    if (!cpus && name != "cpu") continue;
    const std::optional<std::uint64_t> type = read_system_number(folder / "type");
    if (!type) continue;
    PerfPmu pmu{name, static_cast<std::uint32_t>(*type), parse_cpu_list(cpus.value_or(""))};
    if (cpus && pmu.cpus.empty()) continue;
    pmu.event_bits = event_field_bits(folder).value_or(pmu.event_bits);
    if (pmu.is_apple() && cpus) {
      // The driver posted for M3 and later takes 16-bit ids, although its format says config:0-7.
      const std::optional<std::uint64_t> midr = read_system_number(
          root /
          fmt::format("sys/devices/system/cpu/cpu{}/regs/identification/midr_el1", pmu.cpus[0]));
      if (const std::optional<Part> part = identify_part(midr.value_or(0))) {
        pmu.event_bits = part->chip->selector_bits;
      }
    }
    pmu.cycles = listed_event(folder, pmu.type, {"cycles", "cpu_cycles"})
                     .value_or(pmu.generic(PERF_COUNT_HW_CPU_CYCLES));
    pmu.instructions = listed_event(folder, pmu.type, {"instructions", "inst_retired"})
                           .value_or(pmu.generic(PERF_COUNT_HW_INSTRUCTIONS));
    pmus.push_back(pmu);
  }
  return pmus;
}

std::optional<PerfPmu> find_perf_pmu(int cpu, const std::filesystem::path& root) {
  for (const PerfPmu& pmu : find_perf_pmus(root)) {
    if (pmu.cpus.empty() || std::count(pmu.cpus.begin(), pmu.cpus.end(), cpu) > 0) return pmu;
  }
  return std::nullopt;
}

PerfReading PerfReading::since(const PerfReading& earlier) const {
  PerfReading added{counts, enabled_ns - earlier.enabled_ns, running_ns - earlier.running_ns};
  for (std::size_t i = 0; i < earlier.counts.size(); ++i) added.counts.at(i) -= earlier.counts[i];
  return added;
}

perf_event_attr perf_attributes(const PerfEvent& event, const PerfOptions& options, bool leads) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = event.type;
  attributes.config = event.config;
  attributes.read_format =
      PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  attributes.disabled = leads;
  // Inherited groups are not pinned. A pinned group that finds the counters taken, as on a leased
  // CPU, stops for good, and so does its enabled time. If that happened to a child's copy, no read
  // would show it. A group that is not pinned resumes later, and its running time shows what it
  // missed.
  attributes.pinned = leads && !options.inherit;
  attributes.enable_on_exec = leads && options.enable_on_exec;
  attributes.inherit = options.inherit;
  attributes.exclude_kernel = !options.kernel;
  attributes.exclude_hv = !options.kernel;
  attributes.exclude_guest = true;  // before Linux 6.15, Apple's driver refuses events without it
  return attributes;
}

int PerfGroup::try_add(const PerfEvent& event) {
  const bool leads = events_.empty();
  perf_event_attr attributes = perf_attributes(event, options_, leads);
  const long descriptor = syscall(SYS_perf_event_open, &attributes, options_.process, -1,
                                  leads ? -1 : leader(), PERF_FLAG_FD_CLOEXEC);
  if (descriptor < 0) return errno;
  events_.emplace_back(static_cast<int>(descriptor));
  return 0;
}

void PerfGroup::add(const PerfEvent& event) {
  if (const int error = try_add(event)) throw perf_error(error, options_);
}

std::optional<PerfReading> PerfGroup::read() const {
  PerfReading reading;
  return read_into(reading) ? std::optional(std::move(reading)) : std::nullopt;
}

bool PerfGroup::read_into(PerfReading& reading) const {
  constexpr std::size_t kHeaderWords = 3;  // the number of events, and the two times
  std::vector<std::uint64_t>& words = reading.counts;
  words.resize(kHeaderWords + size());
  const auto bytes = static_cast<ssize_t>(words.size() * sizeof words[0]);
  // Reading a pinned group that could not be scheduled gives end of file.
  const bool whole = ::read(leader(), words.data(), bytes) == bytes;
  reading.enabled_ns = words[1];
  reading.running_ns = words[2];
  words.erase(words.begin(), words.begin() + kHeaderWords);
  return whole;
}

bool means_no_such_event(int error) {
  constexpr std::array kErrors = {ENOENT, ENODEV, EOPNOTSUPP, ENOSYS, EINVAL};
  return std::count(kErrors.begin(), kErrors.end(), error) > 0;
}

Error perf_error(int error, const PerfOptions& options, const std::filesystem::path& root) {
  const auto message = [&]() -> std::string {
    switch (error) {
      case EACCES:
      case EPERM:
        return permission_remedy(options, root);
      case ENOSYS:
        return "this kernel has no perf_event_open. Use one built with CONFIG_PERF_EVENTS";
      case ENOENT:
      case ENODEV:
      case EOPNOTSUPP:
        return "perf has no such hardware event here. Virtual machines seldom have counters, and "
               "this kernel may have no driver for this chip's";
      case EINVAL:
      case ENOSPC:
        return "perf cannot count these events together. Ask for fewer; `m1pmu plan` shows which "
               "fit";
      case EBUSY:
        return "the counters are busy: another program has them to itself. Stop it, and try again";
      case EMFILE:
        return "too many files are open for another perf event. Raise `ulimit -n`";
      default:
        return "perf_event_open failed: " + errno_text(error);
    }
  };
  return {ErrorKind::Access, message()};
}

}  // namespace m1pmu
