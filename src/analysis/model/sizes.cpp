#include "analysis/model/sizes.h"

#include <algorithm>
#include <cmath>

#include "analysis/curves/scan.h"
#include "base/limits.h"
#include "chip/structures.h"
#include "model/figures.h"

namespace m1pmu {
namespace {

// The smallest and largest that a model file takes for any structure.
constexpr double kFewestProbed = 5;
constexpr double kMostProbed = 65536;

class SizeReader {
 public:
  SizeReader(const ProbeKnees& knees, const CoreConfig& core) : knees_(knees), core_(core) {}

  std::vector<FittedSize> run() {
    cache("l1d-size", "l1d", core_.l1d);
    cache("l1i-size", "l1i", core_.l1i);
    cache("l2-size", "l2", core_.l2);
    tlb("dtlb-size", "dtlb", core_.dtlb);
    tlb("l2-tlb-size", "l2_tlb", core_.l2_tlb);
    entries(knee("return-stack"), "branches", "return_stack", core_.return_stack);

    // The ends of the probe's two chains are in the buffer too.
    constexpr double kChainGroups = 2;
    std::optional<double> groups = knee("reorder-buffer");
    if (groups) groups = *groups / core_.group_uops + kChainGroups;
    entries(groups, "reorder_buffer", "groups", core_.reorder_groups);

    const unsigned most_registers =
        std::max({entries(knee("int-registers"), "registers", "integer", core_.integer_registers),
                  entries(knee("fp-registers"), "registers", "fp", core_.fp_registers),
                  entries(knee("flag-registers"), "registers", "flags", core_.flag_registers)});
    if (most_registers > core_.renames && !found_.empty()) {
      found_.push_back({"registers", "renames", std::to_string(most_registers), true,
                        "at least as many as the registers of one file"});
    }

    entries(knee("load-queue"), "queues", "load", core_.load_queue);
    // Stores also wait in the scheduler, where the probe's own load takes a place.
    if (const std::optional<double> stores = knee("store-queue")) {
      entries(*stores + 1 - core_.load_store_scheduler, "queues", "store", core_.store_queue);
    }
    return std::move(found_);
  }

 private:
  std::optional<double> knee(std::string_view probe) const {
    const auto found = knees_.find(probe);
    return found == knees_.end() ? std::nullopt : std::optional<double>(found->second);
  }

  static double settled(double seen, double known, double error) {
    return std::abs(seen - known) <= error * known ? known : std::round(seen);
  }

  // Returns the figure, whether or not it was seen.
  unsigned entries(std::optional<double> seen, const std::string& subject, const std::string& key,
                   unsigned known) {
    if (!seen || *seen < kFewestProbed || *seen > kMostProbed) return known;
    const auto value = static_cast<unsigned>(settled(*seen, known, 0.02));
    found_.push_back({subject, key, std::to_string(value), value != known});
    return value;
  }

  void tlb(std::string_view probe, const std::string& name, const TlbConfig& known) {
    const std::optional<double> seen = knee(probe);
    if (seen && *seen >= known.ways) entries(seen, name, "entries", known.entries);
  }

  void cache(std::string_view probe, const std::string& name, const CacheConfig& known) {
    const std::optional<double> bytes = knee(probe);
    if (!bytes || *bytes < std::max<double>(kKiB, known.ways * known.line_bytes) ||
        *bytes > 256 * kMiB)
      return;
    // A cache has few significant bits, and its knee is no sharper than five.
    const double step = std::max<double>(kKiB, std::exp2(std::floor(std::log2(*bytes)) - 4));
    const auto value = static_cast<std::uint64_t>(
        settled(std::round(*bytes / step) * step, static_cast<double>(known.bytes), 0.04));
    found_.push_back({name, "bytes", size_text(value), value != known.bytes});
  }

  const ProbeKnees& knees_;
  const CoreConfig& core_;
  std::vector<FittedSize> found_;
};

}  // namespace

ProbeKnees probe_knees(const Recording& recording, const EventTable& events) {
  ProbeKnees knees;
  for (const Entry& entry : recording.entries) {
    if (!entry.is<ScanEntry>() || entry.failure || find_structure(entry.name) == nullptr) continue;
    if (entry.as<ScanEntry>().parameter != kProbeParameter) continue;
    const ScanResult scan = analyze_scan(entry, events, recording.source);
    if (scan.curves.empty()) continue;
    if (const auto knee = scan.main_knee(); knee && knee->at > 0) knees[entry.name] = knee->at;
  }
  return knees;
}

std::vector<FittedSize> sizes_from(const ProbeKnees& knees, const CoreConfig& core) {
  return SizeReader(knees, core).run();
}

}  // namespace m1pmu
