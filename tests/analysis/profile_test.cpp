#include "analysis/profile/profile.h"

#include <gmock/gmock.h>

#include "analysis/profile/skid.h"
#include "host/process.h"
#include "snippet/toolchain/elf.h"
#include "support/compilers.h"

namespace m1pmu {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kMispredicts = "BRANCH_MISPRED_NONSPEC";

// A profile of M1 whose samples a test places by hand.
class MadeUpProfile {
 public:
  // Each label of the code that does not start with "at" is a function.
  explicit MadeUpProfile(const std::string& code = "") {
    profile().objects = {{"program"}};
    if (code.empty()) return;
    const Scratch scratch;
    compile_to(test_compilers().front(), scratch.write("code.s", code + "\n"), "-O0",
               scratch.path("code.o"));
    const std::string file = scratch.read("code.o");
    const ElfObject elf = parse_elf(file);
    const std::string_view text = elf.sections.at(1).bytes;
    words_.resize(text.size() / 4);
    std::copy(text.begin(), text.end(), reinterpret_cast<char*>(words_.data()));
    for (const ElfSymbol& symbol : elf.symbols) {
      if (symbol.section != 1 || symbol.name.empty() || symbol.name[0] == '$') continue;
      labels_[std::string(symbol.name)] = symbol.value;
      if (!symbol.name.starts_with("at")) add_function(std::string(symbol.name), symbol.value);
    }
  }

  ProfileEntry& profile() { return entry_.as<ProfileEntry>(); }
  std::uint64_t address(const std::string& label) const { return labels_.at(label); }

  void add_function(const std::string& name, std::uint64_t address) {
    labels_[name] = address;
    starts_[address] = profile().functions.size();
    profile().functions.push_back({name, 0, address});
  }
  std::uint32_t add_event(const std::string& name, std::optional<std::uint64_t> pass = 0,
                          std::uint64_t period = 1000, SampleTiming timing = SampleTiming::Skids) {
    profile().events.push_back({name, period, timing, pass});
    return profile().events.size() - 1;
  }
  // `offset` is in instructions.
  void arrive(std::uint32_t event, const std::string& label, int offset, std::uint64_t samples) {
    profile().arrivals.push_back({place(address(label) + 4 * offset), event, samples,
                                  samples * profile().events[event].period});
  }
  // For the last arrival.
  void called_from(const std::string& label) {
    callers_.push_back({static_cast<std::uint32_t>(profile().arrivals.size() - 1),
                        place(address(label) + 4), profile().arrivals.back().weight});
  }

  ProfileResult result(const std::vector<std::string>& metrics = {}) {
    ProfiledCode code{.objects = {{.sections = {{0, words_}}}}, .callers = callers_};
    for (const auto& start : starts_) code.objects[0].functions.push_back({start.first});
    code.function_at = [&](std::uint32_t, std::uint64_t at) { return place(at).function; };
    profile().origins = find_origins(profile(), code, table_);
    return summarize_profile(entry_, source, table_, metrics);
  }

  Source source{.chip = "m1", .core = "firestorm"};

 private:
  CodePlace place(std::uint64_t at) const {
    return {std::prev(starts_.upper_bound(at))->second, at};
  }

  const EventTable table_{find_chip("m1")};
  Entry entry_{ProfileEntry()};
  std::vector<std::uint32_t> words_;
  std::map<std::string, std::uint64_t> labels_;
  std::map<std::uint64_t, std::uint32_t> starts_;
  std::vector<ArrivalCaller> callers_;
};

FunctionProfile function_named(const ProfileResult& result, const std::string& name) {
  for (const FunctionProfile& one : result.functions) {
    if (result.profile().functions[one.function].name == name) return one;
  }
  return {};
}

double hot_share(const ProfileResult& result, std::uint64_t address, std::size_t event = 0) {
  for (const HotPlace& place : result.places[event].hot) {
    if (place.address == address) return place.share;
  }
  return 0;
}

// `coin` ends soon after its branch. `calm` runs next, and has a loop that is always predicted.
std::string coin_then_calm(const std::string& calls) {
  return "main: " + calls + R"(; b main
    coin: .rept 14; add x1, x1, 1; .endr
    at_coin: tbz x0, 0, 1f; add x2, x2, 1; 1: add x3, x3, 1; ret
    calm: .rept 12; add x1, x1, 1; .endr; subs x0, x0, 1; b.ne calm; ret)";
}

void arrive_in_calm(MadeUpProfile& made, const char* event = kMispredicts) {
  const std::uint32_t mispredicts = made.add_event(event, std::nullopt);
  made.arrive(mispredicts, "at_second", 0, 200);
  made.arrive(mispredicts, "calm", 0, 1000);
  for (int offset = 1; offset <= 5; ++offset) made.arrive(mispredicts, "calm", offset, 160);
}

TEST(Skid, SamplesAtAnEntryGoToTheFunctionThatReturnedBefore) {
  for (const char* event : {kMispredicts, "0xcb", "BRANCH_COND_MISPRED_NONSPEC", "branch-misses"}) {
    MadeUpProfile made(coin_then_calm("bl coin; at_second: bl calm"));
    arrive_in_calm(made, event);
    const ProfileResult result = made.result();
    EXPECT_TRUE(result.events[0].moved) << event;
    EXPECT_GT(hot_share(result, made.address("at_coin")), 0.9) << event;
    EXPECT_LT(function_named(result, "calm").share, 0.02) << event;
  }
}

TEST(Skid, SamplesFromCodeThatCannotBeSeenAreChargedToNoFunction) {
  MadeUpProfile made(coin_then_calm("at_first: blr x19; at_second: blr x20"));
  arrive_in_calm(made);
  const ProfileResult result = made.result();
  EXPECT_THAT(result.functions, IsEmpty());
  EXPECT_DOUBLE_EQ(result.events[0].uncharged, 1);
  const UncertainArrival& first = result.places[0].uncertain.at(0);
  EXPECT_EQ(first.address, made.address("calm"));
  EXPECT_DOUBLE_EQ(first.share, 0.5);
  EXPECT_FALSE(first.charged_to);
  ASSERT_THAT(first.before, testing::Not(IsEmpty()));
  EXPECT_LT(first.before[0].address, made.address("calm"));
}

TEST(Skid, WithoutTheCodeOnlySamplesFarFromAnEntryAreCharged) {
  MadeUpProfile made;
  made.add_function("calm", 0x1000);
  const std::uint32_t event = made.add_event(kMispredicts);
  made.arrive(event, "calm", 0, 500);
  made.arrive(event, "calm", 10, 250);
  made.arrive(event, "calm", 11, 250);
  const ProfileResult result = made.result();
  EXPECT_FALSE(result.events[0].moved);
  EXPECT_DOUBLE_EQ(result.events[0].uncharged, 0.75);
  EXPECT_DOUBLE_EQ(function_named(result, "calm").share, 0.25);
  EXPECT_THAT(result.assumptions, Contains(HasSubstr("were not moved back")));
}

TEST(Skid, ACallChainLeadsBackThroughAStub) {
  MadeUpProfile made(R"(
    main: .rept 14; add x1, x1, 1; .endr
    at_load: ldr x0, [x0]; at_call: bl stub; b main
    other: ldr x0, [x0]; bl stub; ret
    stub: adr x16, stub; add x16, x16, 8; mov x17, x16; br x17
    callee: .rept 14; add x1, x1, 1; .endr; ret)");
  const std::uint32_t event = made.add_event("L1D_CACHE_MISS_LD_NONSPEC");
  for (int offset = -2; offset < 6; ++offset) {
    made.arrive(event, "callee", offset, 100);
    made.called_from("at_call");
  }
  EXPECT_GT(hot_share(made.result(), made.address("at_load")), 0.9);
}

TEST(Skid, AddressesWithNoSamplesRuleANeighbourOut) {
  MadeUpProfile made(R"(
    main: .rept 14; add x1, x1, 1; .endr
    ldr x2, [x5]; nop; nop; at_load: ldr x0, [x0]; nop; nop; ldr x3, [x6]
    .rept 14; add x1, x1, 1; .endr; ret)");
  const std::uint32_t event = made.add_event("L1D_CACHE_MISS_LD_NONSPEC");
  for (int delay = 4; delay <= 11; ++delay) made.arrive(event, "at_load", delay, 300);
  EXPECT_GT(hot_share(made.result(), made.address("at_load")), 0.9);

  made.profile().arrivals.clear();
  made.arrive(event, "at_load", 7, 300);
  const ProfileResult unclear = made.result();
  EXPECT_THAT(unclear.places[0].hot, IsEmpty());
  EXPECT_DOUBLE_EQ(function_named(unclear, "main").share, 1);
}

// In each pass, half the slots are useful and the rest wait for the back end.
void add_topdown(MadeUpProfile& made, const std::map<std::string, std::uint64_t>& cycles) {
  const std::vector<std::tuple<const char*, int, double>> events = {
      {"cycles", 0, 1},       {"RETIRE_UOP", 0, 4},  {"MAP_STALL", 0, 0.5},
      {"MAP_REWIND", 0, 0},   {"MAP_INT_UOP", 0, 4}, {"MAP_LDST_UOP", 0, 0},
      {"MAP_SIMD_UOP", 0, 0}, {"cycles", 1, 3},      {"MAP_DISPATCH_BUBBLE", 0, 0},
      {"instructions", 1, 12}};
  for (const auto& [name, pass, rate] : events) {
    const std::uint32_t event = made.add_event(name, pass);
    for (const auto& [function, samples] : cycles) {
      if (rate > 0) made.arrive(event, function, 20, rate * samples);
    }
  }
}

TEST(ProfileSummary, GivesOnlyWhatTheSamplesSupport) {
  MadeUpProfile made;
  const std::map<std::string, std::uint64_t> cycles = {{"hot", 9900}, {"warm", 98}, {"cold", 2}};
  for (const auto& one : cycles) made.add_function(one.first, 0x1000 * one.second);
  add_topdown(made, cycles);
  const ProfileResult result = made.result();
  EXPECT_EQ(result.events[0].samples, 40000);
  const FunctionProfile hot = result.functions.at(0);
  EXPECT_DOUBLE_EQ(hot.share, 0.99);
  EXPECT_EQ(hot.metrics.value("useful"), 0.5);
  EXPECT_EQ(hot.metrics.value("processing"), 0.5);
  EXPECT_EQ(hot.metrics.value("ipc"), 4);
  EXPECT_EQ(hot.metrics.find("branch_mpki"), nullptr);
  EXPECT_THAT(hot.metrics.notes, IsEmpty());
  EXPECT_TRUE(hot.metrics.bottleneck);

  const MetricReport warm = result.functions.at(1).metrics;
  EXPECT_EQ(warm.value("ipc"), 4);
  EXPECT_FALSE(warm.value("useful") || warm.bottleneck);
  EXPECT_THAT(warm.notes, Contains(HasSubstr("too few samples")));
  EXPECT_FALSE(result.functions.at(2).metrics.value("ipc"));
  EXPECT_EQ(result.whole.value("useful"), 0.5);
  EXPECT_THAT(made.result({"branch_mpki"}).whole.values.at(0).missing, Contains(kMispredicts));
}

TEST(ProfileSummary, LeavesOutTheSharesOfCodeThatSkidBlurs) {
  MadeUpProfile made(R"(
    caller: .rept 19; add x1, x1, 1; .endr; bl leaf; b caller
    leaf: .rept 30; add x1, x1, 1; .endr; ret
    loop: .rept 30; add x1, x1, 1; .endr; cbnz x1, loop; ret)");
  add_topdown(made, {{"caller", 9000}, {"leaf", 9000}, {"loop", 9000}});
  made.arrive(0, "leaf", 0, 1000);
  made.arrive(0, "loop", 0, 1000);
  const ProfileResult result = made.result();
  EXPECT_FALSE(function_named(result, "caller").metrics.value("useful"));
  EXPECT_THAT(function_named(result, "leaf").metrics.notes, Contains(HasSubstr("skid")));
  EXPECT_EQ(function_named(result, "loop").metrics.value("useful"), 0.45);
  EXPECT_DOUBLE_EQ(function_named(result, "caller").share, 36.0 / 110);
}

TEST(ProfileSummary, NoSampleIsZeroOnlyAsFarAsThePeriodAllows) {
  for (const std::uint64_t period : {10, 10000}) {
    MadeUpProfile made;
    made.add_function("main", 0);
    made.arrive(made.add_event("instructions"), "main", 20, 1000);
    made.add_event(kMispredicts, 0, period);
    EXPECT_EQ(made.result().functions.at(0).metrics.value("branch_mpki"),
              period == 10 ? std::optional(0.0) : std::nullopt);
  }
}

TEST(ProfileSummary, CountsOfOtherPassesAreTakenForEachOfTheirOwnCycles) {
  MadeUpProfile made;
  made.add_function("main", 0);
  made.arrive(made.add_event("cycles", 0), "main", 20, 1000);
  made.arrive(made.add_event("instructions", 0), "main", 20, 2000);
  made.arrive(made.add_event("cycles", 1), "main", 20, 4000);
  made.arrive(made.add_event("INST_BRANCH", 1), "main", 20, 2000);
  EXPECT_EQ(made.result().whole.value("mix_branch"), 0.25);
}

TEST(ProfileSummary, BorrowedCountsAndThoseOfNoPassGiveNoMetrics) {
  MadeUpProfile made;
  made.add_function("main", 0);
  made.arrive(made.add_event("cycles"), "main", 20, 1000);
  made.arrive(made.add_event("instructions", 0, 1000, SampleTiming::Borrowed), "main", 20, 1000);
  made.arrive(made.add_event("MAP_REWIND", std::nullopt), "main", 20, 1000);
  const ProfileResult result = made.result();
  EXPECT_THAT(result.whole.values, IsEmpty());
  EXPECT_THAT(result.places[1].hot, IsEmpty());
  EXPECT_THAT(result.assumptions, Contains(HasSubstr("instructions were read when another")));
  EXPECT_THAT(result.assumptions, Contains(HasSubstr("not known when MAP_REWIND")));
}

TEST(ProfileSummary, AnIdOfAnotherCpuIsNotApples) {
  MadeUpProfile made;
  made.source = {.chip = "other"};
  made.add_function("main", 0);
  made.arrive(made.add_event("instructions"), "main", 20, 10000);
  made.arrive(made.add_event("0xcb"), "main", 20, 900);
  EXPECT_FALSE(made.result().whole.value("branch_mpki"));
  made.arrive(made.add_event("branch-misses"), "main", 20, 100);
  EXPECT_EQ(made.result().whole.value("branch_mpki"), 10);
}

TEST(ProfileSummary, WarnsOfWhatSpoilsTheShares) {
  MadeUpProfile made;
  made.add_function("main", 0);
  made.arrive(made.add_event("cpu-clock", std::nullopt, 1000, SampleTiming::Exact), "main", 0, 30);
  made.profile().lost_samples = 10;
  made.profile().throttles = 2;
  made.profile().bad_end = "exited with status 3";
  const ProfileResult result = made.result();
  EXPECT_EQ(result.functions.at(0).share, 1);
  EXPECT_THAT(result.assumptions, IsEmpty());
  EXPECT_THAT(result.warnings,
              testing::ElementsAre(HasSubstr("status 3"), HasSubstr("10 samples (25.0%"),
                                   HasSubstr("2 times"), HasSubstr("30 samples of cpu-clock")));
}

}  // namespace
}  // namespace m1pmu
