// Samples the simulator's exact events with a delay, and checks where a profile puts them.
#include "analysis/profile/skid.h"

#include <elf.h>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <numeric>
#include <random>

#include "analysis/profile/profile.h"
#include "sim/machine/emulator.h"
#include "sim/model/observer.h"
#include "snippet/toolchain/elf.h"
#include "support/compilers.h"
#include "support/cores.h"

namespace m1pmu {
namespace {

struct SkidEvent {
  const char* name;
  std::vector<Activity> activities;
  double period;
  double scale = 1;  // the simulator counts stalls in slots
};

const std::vector<SkidEvent>& skid_events() {
  using enum Activity;
  static const std::vector<SkidEvent> events = {
      {"cycles", {}, 7},
      {"BRANCH_MISPRED_NONSPEC", {Mispredict}, 2},
      {"L1D_CACHE_MISS_LD_NONSPEC", {RetiredLoadMiss}, 2},
      {"RETIRE_UOP", {RetiredUop}, 7},
      {"MAP_STALL", {MapStallCycle, MapDispatchStallCycle, MapWindowStallCycle}, 7, 1.0 / 8},
      {"MAP_REWIND", {MapRewindCycle}, 7},
      {"MAP_DISPATCH_BUBBLE", {MapBubbleCycle}, 7},
      {"MAP_INT_UOP", {MappedIntegerUop}, 14},
      {"MAP_LDST_UOP", {MappedLoadStoreUop}, 14},
      {"MAP_SIMD_UOP", {MappedSimdUop}, 14}};
  return events;
}
constexpr std::array<std::size_t, 2> kMovedEvents = {1, 2};

// A program of tests/kernels, and each event of each instruction that it ran on Firestorm.
class ExactRun : Emulator::Observer, CoreObserver, WrongPathSource {
 public:
  static constexpr Address kBase = 0x1000'0000;
  struct Happening {
    std::size_t step;
    double count;
  };

  ExactRun(const std::string& kernel, std::vector<std::string> command, const std::string& level,
           int rounds) {
    const Scratch scratch;
    command.insert(command.end(), {level, "-nostdlib", "-static", "-ffreestanding", "-Wl,-e,run",
                                   fmt::format("-Wl,-Ttext={:#x}", kBase), "-o",
                                   scratch.path("program"), kernel_file(kernel)});
    const ProcessResult built = run_process(command);
    EXPECT_TRUE(built.succeeded()) << built.err;
    const Address entry = load(scratch.read("program"));
    core_.set_observer(this);
    core_.set_wrong_path_source(this);
    for (int round = 0; round < rounds; ++round) {
      EXPECT_FALSE(emulator_.call(entry, *this));
      previous_ = nullptr;
    }
  }

  std::vector<std::uint32_t> words;
  std::map<Address, std::pair<std::string, std::uint64_t>> symbols;  // names and sizes
  std::vector<Address> steps;
  std::vector<std::vector<Happening>> events{skid_events().size()};

  const std::string& function_at(Address address) const {
    return std::prev(symbols.upper_bound(address))->second.first;
  }

 private:
  Address load(const std::string& file) {
    constexpr std::uint64_t kCodeBytes = 0x4000;
    constexpr std::uint64_t kStackBytes = 0x10000;
    const ElfObject elf = parse_elf(file);
    // Constants follow the code closely, and variables start on a later page.
    std::vector<std::uint32_t> image(kCodeBytes / kInstructionBytes);
    const std::span<std::byte> data = emulator_.map_data(kBase + kCodeBytes, 4 << 20);
    emulator_.map_data(layout::kStackPointer - kStackBytes, kStackBytes);
    for (const ElfSection& section : elf.sections) {
      if (!section.loaded || section.address < kBase || section.bytes.empty()) continue;
      const std::uint64_t offset = section.address - kBase;
      std::byte* to = offset < kCodeBytes ? reinterpret_cast<std::byte*>(image.data()) + offset
                                          : &data[offset - kCodeBytes];
      std::memcpy(to, section.bytes.data(), section.bytes.size());
      if (section.name == ".text")
        words.assign(&image[0], &image[section.size / kInstructionBytes]);
    }
    emulator_.map_code(kBase, image);
    for (const std::uint32_t word : words) prepared_.push_back(&core_.prepare(word));
    Address entry = 0;
    for (const ElfSymbol& symbol : elf.symbols) {
      if (symbol.type == STT_FUNC) symbols[symbol.value] = {std::string(symbol.name), symbol.size};
      if (symbol.name == "run") entry = symbol.value;
    }
    return entry;
  }

  void step(Address pc) override {
    outcome_.target = pc;
    if (previous_ != nullptr) core_.execute(*previous_, outcome_);
    previous_ = fetch(pc);
    outcome_ = {.pc = pc};
    const Instruction& one = previous_->instruction;
    if (one.memory) outcome_.address = effective_address(*one.memory, pc, read_);
    if (one.branch != BranchKind::None) outcome_.taken = branch_is_taken(one, read_);
    if (one.operation == Operation::Divide) outcome_.quotient_bits = quotient_bits(one, read_);
    // Loads would otherwise all seem to give one value, which the core would predict.
    outcome_.value = steps.size() * steps.size();
  }

  const Prepared* fetch(Address pc) override {
    const std::uint64_t index = (pc - kBase) / kInstructionBytes;
    return index < prepared_.size() ? prepared_[index] : nullptr;
  }
  std::optional<Address> address(const MemoryAccess&, Address) override { return std::nullopt; }

  void started(const Prepared&, const Outcome& outcome) override { steps.push_back(outcome.pc); }
  void issued(const UopTiming&) override {}
  void finished(const InstructionTiming& timing) override {
    for (const auto each : timing.prepared.at_map) deferred_[each.thing] += each.amount;
    for (const auto each : timing.prepared.at_retire) deferred_[each.thing] += each.amount;
    for (std::size_t i = 0; i < events.size(); ++i) {
      // The cycles of a flush are seen with the next instruction, so its slots must be too.
      if (timing.holds_up_mapper && i > kMovedEvents.back()) break;
      const SkidEvent& event = all_[i];
      std::uint64_t total = i == 0 ? timing.mapped.cycle : 0;
      for (const Activity one : event.activities) total += timing.counts[one] + deferred_[one];
      if (total <= totals_[i]) continue;
      events[i].push_back({steps.size() - 1, (total - totals_[i]) * event.scale});
      totals_[i] = total;
    }
  }

  const std::vector<SkidEvent>& all_ = skid_events();
  Emulator emulator_;
  Core core_{firestorm(), 1};
  RegisterReader read_ = [this](Register which) { return emulator_.read(which); };
  std::vector<const Prepared*> prepared_;
  const Prepared* previous_ = nullptr;
  Outcome outcome_;
  ActivityCounts deferred_;  // what the core adds up only at the end of a window
  std::vector<std::uint64_t> totals_ = std::vector<std::uint64_t>(events.size());
};

struct Delays {
  const char* name;
  std::vector<double> odds;  // from a delay of 3
  bool by_site = false;      // each instruction has them in another order
};

const std::vector<Delays>& skid_delays() {
  static const std::vector<Delays> delays = {{"even", {0, 1, 1, 1, 1, 1, 1, 1, 1}},
                                             {"early", {0, 32, 22, 15, 10, 8, 6, 4, 3}},
                                             {"late", {0, 3, 4, 6, 8, 10, 15, 22, 32}},
                                             {"peaked, 3 to 12", {2, 3, 5, 10, 45, 15, 8, 6, 4, 2}},
                                             {"by site", {0, 50, 2, 15, 3, 20, 2, 5, 3}, true}};
  return delays;
}

struct SkidScore {
  double samples = 0;
  double right = 0;
  double uncertain = 0;
  double wrong_function = 0;
  int with_shares = 0;  // functions, as is the next
  int functions = 0;
  double worst_share = 0;

  double wrong() const { return samples - right - uncertain; }
  void add(const SkidScore& other) {
    samples += other.samples;
    right += other.right;
    uncertain += other.uncertain;
    wrong_function += other.wrong_function;
    with_shares += other.with_shares;
    functions += other.functions;
    worst_share = std::max(worst_share, other.worst_share);
  }
  std::string text() const {
    return fmt::format(
        "right {:.1f}%, uncertain {:.1f}%, wrong {:.1f}%, wrong function {:.2f}%; {} of {} "
        "functions have shares, within {:.1f} points",
        100 * right / samples, 100 * uncertain / samples, 100 * wrong() / samples,
        100 * wrong_function / samples, with_shares, functions, 100 * worst_share);
  }
};

class SampledRun {
 public:
  SampledRun(const ExactRun& run, const Delays& delays, bool stripped = false) : run_(run) {
    ProfileEntry& profile = entry_.as<ProfileEntry>();
    profile.objects = {{"program"}};
    ProfiledCode code{.objects = {{.sections = {{ExactRun::kBase, run.words}}}}};
    for (const auto& [address, symbol] : run.symbols) {
      if (!stripped) code.objects[0].functions.push_back({address, symbol.second});
    }
    std::map<std::string, std::uint32_t> numbers;
    code.function_at = [&](std::uint32_t, Address address) {
      const Address start = stripped ? address : std::prev(run.symbols.upper_bound(address))->first;
      const std::string name = stripped ? fmt::format("{:#x}", address) : run.function_at(address);
      const auto [known, is_new] = numbers.emplace(name, numbers.size());
      if (is_new) profile.functions.push_back({name, 0, start});
      return known->second;
    };
    for (std::uint32_t event = 0; event < skid_events().size(); ++event) {
      const auto period = static_cast<std::uint64_t>(skid_events()[event].period * kWeight);
      profile.events.push_back({skid_events()[event].name, period, SampleTiming::Skids, 0});
      for (const auto& [address, causes] : sample(event, delays)) {
        std::uint64_t samples = 0;
        for (const auto& cause : causes) samples += cause.second;
        profile.arrivals.push_back(
            {{code.function_at(0, address), address}, event, samples, samples * period});
        causes_.push_back(causes);
      }
    }
    profile.origins = find_origins(profile, code, table_);
  }

  SkidScore score() const {
    SkidScore score;
    score_origins(score);
    score_shares(score);
    return score;
  }

 private:
  static constexpr double kWeight = 1000;
  using ByAddress = std::map<Address, std::uint64_t>;

  // For each address at which samples arrived, their causes.
  std::map<Address, ByAddress> sample(std::size_t event, const Delays& delays) {
    const auto fraction = [&] { return random_() / 4294967296.0; };
    std::vector<double> sums(delays.odds.size());
    std::partial_sum(delays.odds.begin(), delays.odds.end(), sums.begin());
    const double period = skid_events()[event].period;
    std::map<Address, ByAddress> arrivals;
    double until = period;
    for (const ExactRun::Happening& one : run_.events[event]) {
      until -= one.count;
      while (until < 0) {
        const Address cause = run_.steps[one.step];
        std::size_t delay =
            3 + std::upper_bound(sums.begin(), sums.end(), fraction() * sums.back()) - sums.begin();
        if (delays.by_site) delay = 4 + (delay + (cause * 0x9e3779b1 >> 20)) % 8;
        if (one.step + delay < run_.steps.size()) ++arrivals[run_.steps[one.step + delay]][cause];
        until += period * (0.5 + fraction());
      }
    }
    return arrivals;
  }

  // Of the samples at each arrival, as many are right as an instruction both caused and was given.
  void score_origins(SkidScore& score) const {
    const ProfileEntry& profile = entry_.as<ProfileEntry>();
    std::map<std::pair<std::uint32_t, std::string>, double> excess;
    for (const SampleOrigin& origin : profile.origins) {
      const Arrival& arrival = profile.arrivals[origin.arrival];
      if (std::ranges::count(kMovedEvents, arrival.event) == 0) continue;
      const double samples = 1.0 * origin.weight / arrival.weight * arrival.samples;
      const ByAddress& causes = causes_[origin.arrival];
      score.samples += samples;
      if (origin.blame != Blame::Instruction) {
        score.uncertain += samples;
      } else if (causes.contains(origin.address)) {
        score.right += std::min<double>(samples, causes.at(origin.address));
      }
      if (origin.blame == Blame::Instruction || origin.blame == Blame::Function) {
        excess[{origin.arrival, run_.function_at(origin.address)}] += samples;
      }
    }
    for (auto [key, samples] : excess) {
      for (const auto& [cause, caused] : causes_[key.first]) {
        if (run_.function_at(cause) == key.second) samples -= caused;
      }
      score.wrong_function += std::max(0.0, samples);
    }
  }

  void score_shares(SkidScore& score) const {
    std::map<std::string, std::map<std::string, double>> exact;
    for (std::size_t event = 0; event < run_.events.size(); ++event) {
      std::vector<double> counts(run_.words.size());
      for (const ExactRun::Happening& one : run_.events[event]) {
        counts[(run_.steps[one.step] - ExactRun::kBase) / kInstructionBytes] += one.count;
      }
      const std::string name = event == 0 ? "CORE_ACTIVE_CYCLE" : skid_events()[event].name;
      for (std::size_t i = 0; i < counts.size(); ++i) {
        exact[run_.function_at(ExactRun::kBase + i * kInstructionBytes)][name] += counts[i];
      }
    }
    const Source source{.chip = "m1", .core = "firestorm"};
    const MetricEvaluator evaluator(table_, source, {kShareNames.begin(), kShareNames.end()});
    const ProfileResult result = summarize_profile(entry_, source, table_);
    for (const FunctionProfile& function : result.functions) {
      const std::string& name = result.profile().functions[function.function].name;
      if (!exact.contains(name) || name == "run" || name == "fresh_values") continue;
      const MetricReport truth = evaluator.evaluate([&](const std::string& event, const auto&) {
        return MetricEvaluator::Count{exact[name][event]};
      });
      int given = 0;
      for (const std::string_view share : kShareNames) {
        const std::optional<double> value = function.metrics.value(share);
        if (!value) continue;
        ++given;
        score.worst_share =
            std::max(score.worst_share, std::abs(*value - truth.value(share).value_or(-1)));
      }
      ++score.functions;
      score.with_shares += given == 4 ? 1 : 0;
    }
  }

  const ExactRun& run_;
  const EventTable table_{find_chip("m1")};
  std::mt19937 random_{1};
  Entry entry_{ProfileEntry()};
  std::vector<ByAddress> causes_;  // by arrival
};

void expect_targets(const SkidScore& score) {
  EXPECT_GE(score.right + score.uncertain, 0.85 * score.samples) << score.text();
  EXPECT_LE(score.wrong_function, 0.02 * score.samples) << score.text();
  EXPECT_LE(score.worst_share, 0.05) << score.text();
}

TEST(SkidOnSimulator, PutsDelayedSamplesBackInTenFunctions) {
  const ExactRun run("skid.c", test_compilers().front(), "-O2", 8);
  const SkidScore score = SampledRun(run, skid_delays().front()).score();
  expect_targets(score);
  EXPECT_GE(score.right, 0.55 * score.samples) << score.text();
  EXPECT_EQ(score.functions, 10);
  EXPECT_GE(score.with_shares, 4) << score.text();
}

TEST(SkidOnSimulator, HoldsForOtherCodeAndDelays) {
  if (std::getenv("M1PMU_EVERY_SKID") == nullptr) GTEST_SKIP() << "M1PMU_EVERY_SKID is not set";
  for (const char* kernel : {"skid.c", "skid-aside.c"}) {
    std::map<std::string, SkidScore> scores;
    for (const std::vector<std::string>& compiler : test_compilers()) {
      for (const char* level : {"-O1", "-O2"}) {
        const ExactRun run(kernel, compiler, level, 40);
        for (const Delays& delays : skid_delays()) {
          scores[delays.name].add(SampledRun(run, delays).score());
        }
        scores["even, stripped"].add(SampledRun(run, skid_delays().front(), true).score());
      }
    }
    for (const auto& [delays, score] : scores) {
      fmt::print("{}, {}: {}\n", kernel, delays, score.text());
      expect_targets(score);
    }
  }
}

}  // namespace
}  // namespace m1pmu
