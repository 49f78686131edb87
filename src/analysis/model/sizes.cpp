#include "analysis/model/sizes.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "analysis/curves/scan.h"
#include "analysis/model/estimate.h"
#include "base/limits.h"
#include "chip/structures.h"
#include "model/figures.h"
#include "model/ranges.h"

namespace m1pmu {
namespace {

class SizeReader {
 public:
  SizeReader(const Probed& probed, const CoreConfig& core) : probed_(probed), core_(core) {}

  std::vector<FittedSize> run() {
    cache("l1d-size", "l1d", core_.l1d);
    cache("l1i-size", "l1i", core_.l1i);
    cache("l2-size", "l2", core_.l2);
    tlb("dtlb-size", "dtlb", core_.dtlb);
    tlb("itlb-size", "itlb", core_.itlb);
    tlb("l2-tlb-size", "l2_tlb", core_.l2_tlb);
    entries(figure("return-stack"), "branches", "return_stack", core_.return_stack);
    entries(figure("btb-size"), "branches", "target_buffer", core_.target_buffer);
    entries(figure("branch-history"), "branches", "history", core_.branch_history);
    times();

    reorder_buffer();

    const unsigned integers =
        entries(figure("int-registers"), "registers", "integer", core_.integer_registers);
    const unsigned vectors = entries(figure("fp-registers"), "registers", "fp", core_.fp_registers);
    entries(figure("flag-registers"), "registers", "flags", core_.flag_registers);
    if (const unsigned most = std::max(integers, vectors);
        most > std::max({core_.renames, core_.integer_registers, core_.fp_registers})) {
      found_.push_back({"registers", "renames", std::to_string(most), true,
                        "there are at least as many as the registers of one file"});
    }

    // The probes' filler instructions also use registers and the reorder buffer. If one of those
    // runs out first, the knee is only a lower bound on the structure that was probed.
    const unsigned loads = entries(figure("load-queue"), "queues", "load", core_.load_queue,
                                   std::min(integers, reorder_groups_));
    scheduler("int-scheduler", "integer", Operation::Add, core_.integer_scheduler,
              core_.integer_pipe_scheduler, integers);
    scheduler("simd-scheduler", "simd", Operation::FloatAdd, core_.simd_scheduler,
              core_.simd_pipe_scheduler, vectors);
    const unsigned waiting = entries(figure("load-scheduler"), "schedulers", "load_store",
                                     core_.load_store_scheduler, loads);
    // The knee counts the stores in the queue and those waiting in the scheduler, where the probe's
    // own load takes one entry.
    if (const std::optional<double> stores = figure("store-queue")) {
      entries(*stores + 1 - waiting, "queues", "store", core_.store_queue,
              reorder_groups_ - std::min(reorder_groups_, waiting));
    }

    // A core that predicts load values speeds up the chain of the address test too, so that test
    // then says nothing about address prediction.
    if (!prediction(kValuePredictionTest, "predicts_values", core_.predicts_load_values)) {
      prediction(kAddressPredictionTest, "predicts_addresses", core_.predicts_load_addresses);
    }
    return std::move(found_);
  }

 private:
  std::optional<double> figure(std::string_view probe) const {
    const auto found = probed_.results.find(probe);
    return found == probed_.results.end() ? std::nullopt : found->second.value;
  }

  static double settled(double seen, double known, double error) {
    return std::abs(seen - known) <= error * known ? known : std::round(seen);
  }

  // Records a size, and returns it, or `known` if the probe gave nothing usable. At `ceiling`
  // another structure runs out, so a knee there is only a lower bound.
  unsigned entries(std::optional<double> seen, const std::string& subject, const std::string& key,
                   unsigned known, double ceiling = 2 * kMostEntries) {
    if (!seen || *seen < kMostEntriesAtOnce || *seen > kMostEntries) return known;
    const auto value = static_cast<unsigned>(settled(*seen, known, 0.02));
    const bool is_bound = *seen + kMostEntriesAtOnce > 0.98 * ceiling;
    if (is_bound && value <= known) return known;
    found_.push_back({subject, key, std::to_string(value), value != known,
                      is_bound ? "its probe shows only that it is no smaller" : ""});
    return value;
  }

  void cycles(std::optional<double> seen, const std::string& subject, const std::string& key,
              unsigned known, unsigned most) {
    if (!seen || *seen < 1 || *seen > most) return;
    const auto value = static_cast<unsigned>(settled(*seen, known, 0.02));
    found_.push_back({subject, key, std::to_string(value), value != known});
  }

  void times() {
    const auto latency = [this](const Selector& of) { return core_.costs.of(of).uop.latency; };
    // The probe is built so that three of its additions are not in its figure, provided that each
    // takes one cycle. Correct for a core on which they take longer.
    constexpr double kAdditions = 3;
    if (const std::optional<double> seen = figure("mispredict-penalty")) {
      cycles(*seen + kAdditions * (latency({class_of(Operation::Add)}) - 1), "branches",
             "mispredict_penalty", core_.mispredict_penalty, kLongestWait);
    }
    // The probe times an indexed load. Use it for all loads only if the two have the same latency.
    constexpr std::uint32_t kIndexedLoad = 0xf87a6b9a;  // ldr x26, [x28, x26]
    const unsigned plain = latency({class_of(Operation::Load)});
    if (latency(selector_of(decode(kIndexedLoad))) == plain)
      cycles(figure("l1d-latency"), "load", "latency", plain, kLongestUop);
    cycles(figure("l2-latency"), "l2", "latency", core_.l2_latency, kLongestWait);
    cycles(figure("memory-latency"), "memory", "latency", core_.memory_latency, kLongestWait);
  }

  // A filler that can run on only some of its unit's pipes fills only those pipes' part of the
  // scheduler, so the knee is scaled up to all the pipes.
  void scheduler(std::string_view probe, const std::string& key, Operation filler, unsigned known,
                 unsigned of_one_pipe, unsigned registers) {
    const std::optional<double> seen = figure(probe);
    const UopCost cost = core_.costs.of({class_of(filler)}).uop;
    PipeMask all = 0;
    for (const PipeGroup& group : core_.costs.groups)
      all |= unit_of(group.pipes) == cost.unit ? group.pipes : 0;
    const int pipes = std::popcount(cost.pipes);
    if (!seen || (pipes < 2 && cost.pipes != all)) return;
    const auto whole = [&](double part) {
      if (cost.pipes == all || part <= of_one_pipe) return part;
      return of_one_pipe + (part - of_one_pipe) * (std::popcount(all) - 1) / (pipes - 1);
    };
    entries(whole(*seen), "schedulers", key, known, whole(registers));
  }

  void reorder_buffer() {
    // The ends of the probe's two chains are in the buffer too.
    constexpr double kChainGroups = 2;
    const auto found = probed_.results.find("reorder-buffer");
    if (found == probed_.results.end()) return;
    const Knee nops = found->second.knee.value_or(Knee{});
    // The curve also bends where mapping the nops takes about as long as the first chain. A knee
    // there is only a lower bound.
    const double mapped_meanwhile = 0.75 * nops.before * core_.width;
    reorder_groups_ =
        entries(static_cast<double>(nops.at) / core_.group_uops + kChainGroups, "reorder_buffer",
                "groups", core_.reorder_groups, mapped_meanwhile / core_.group_uops);
  }

  // Returns whether the chain ran much faster than its latencies allow, which shows prediction.
  bool prediction(std::string_view test, const std::string& key, bool known) {
    const auto found = probed_.predictions.find(test);
    if (found == probed_.predictions.end()) return false;
    const Trial& chain = found->second;
    const bool predicts = chain.readings.front().value < 0.7 * estimate_for(chain, core_);
    found_.push_back({"loads", key, predicts ? "yes" : "no", predicts != known});
    return predicts;
  }

  void tlb(std::string_view probe, const std::string& name, const TlbConfig& known) {
    const std::optional<double> seen = figure(probe);
    if (seen && *seen >= known.ways) entries(seen, name, "entries", known.entries);
  }

  void cache(std::string_view probe, const std::string& name, const CacheConfig& known) {
    const std::optional<double> bytes = figure(probe);
    if (!bytes || *bytes < std::max<double>(kKiB, known.ways * known.line_bytes) ||
        *bytes > kLargestCache)
      return;
    // Round to five significant bits. Cache sizes have no more than that, and a knee is no sharper.
    const double step = std::max<double>(kKiB, std::exp2(std::floor(std::log2(*bytes)) - 4));
    const auto value = static_cast<std::uint64_t>(
        settled(std::round(*bytes / step) * step, static_cast<double>(known.bytes), 0.04));
    found_.push_back({name, "bytes", size_text(value), value != known.bytes});
  }

  const Probed& probed_;
  const CoreConfig& core_;
  unsigned reorder_groups_ = core_.reorder_groups;
  std::vector<FittedSize> found_;
};

}  // namespace

Probed read_probes(const Recording& recording, const EventTable& events) {
  Probed probed;
  for (const Entry& entry : recording.entries) {
    if ((entry.name == kAddressPredictionTest || entry.name == kValuePredictionTest) &&
        entry.is<SingleEntry>() && !entry.failure && !entry.measurements.empty()) {
      const Measurement& test = entry.measurements.front();
      const auto rate = rate_of(test.counts.cycles, entry.harness.cycles, test.repetitions);
      if (!rate || test.code.size() > kLongestTrial) continue;
      Trial& chain = probed.predictions[entry.name] = trial_of(TrialKind::Latency, test.code);
      chain.readings = {{.value = rate->value}};
    }
    const Structure* structure = find_structure(entry.name);
    if (!entry.is<ScanEntry>() || entry.failure || structure == nullptr) continue;
    if (entry.as<ScanEntry>().parameter != kProbeParameter) continue;
    const ProbeResult found = read_probe(*structure, analyze_scan(entry, events, recording.source));
    if (found.value.value_or(0) > 0) probed.results[entry.name] = found;
  }
  return probed;
}

std::vector<FittedSize> sizes_from(const Probed& probed, const CoreConfig& core) {
  return SizeReader(probed, core).run();
}

}  // namespace m1pmu
