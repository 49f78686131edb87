// The stored profile is made up. `sum` fills the load pipes and `parse` mispredicts. Half of the
// mispredicts arrive at the entry of a function whose name is a formula, an escape and markup.
#include <gmock/gmock.h>

#include "recording/file.h"
#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class ProfileViews : public testing::Test {
 protected:
  // The path of a copy of the stored profile, after `change`.
  std::string changed(const std::function<void(ProfileEntry&)>& change) {
    Recording recording = read_recording(stored_).parts.front();
    change(recording.entries.front().as<ProfileEntry>());
    std::string path = scratch_.path(std::to_string(++copies_) + ".jsonl");
    RecordingWriter writer(path, IfExists::Refuse);
    writer.begin(recording.source);
    writer.append(recording.entries.front());
    return path;
  }

  static void set_cycles(ProfileEntry& profile, std::uint32_t function, std::uint64_t samples) {
    for (Arrival& one : profile.arrivals) {
      if (one.event != 0 || one.function != function) continue;
      one.samples = samples;
      one.weight = samples * profile.events.front().period;
    }
  }

  std::string stored_ = source_folder() / "tests/recording/version-3/profile.jsonl";
  Scratch scratch_;
  int copies_ = 0;
};

TEST_F(ProfileViews, TextSaysWhatLimitsEachFunctionAndWhereItsEventsAre) {
  const CliResult result = run_cli({"analyze", stored_});
  EXPECT_EQ(result.status, 0) << result.err;
  for (const char* line :
       {"cycles +useful +deliv +proc +disc +full +misses +mispred +function\n",
        "60.0% +50% +0% +50% +0% +load +75.0% .* sum\n", "std::_Rb_tree<…>::_M_lower_bound\n",
        "0x9a40 \\(libz.so.1\\)\n", "libz.so.1 +no symbols",
        "50.0% +0x1244 +parse +app.c:13 +tbz w1, #0, 0x1250\n",
        "50.0% arrived at 0x1300, the entry of =cmd",
        "40.0% +0x1254 +parse +app.c:11 +b.ne 0x1240\n"}) {
    EXPECT_THAT(result.out, ContainsRegex(line));
  }
  EXPECT_THAT(result.out, Not(HasSubstr("\x1b")));
  EXPECT_THAT(result.out, Not(HasSubstr("instructions by MAP_STALL")));
  const std::string all = run_cli({"analyze", stored_, "--all"}).out;
  EXPECT_THAT(all, HasSubstr("instructions by MAP_STALL"));
  EXPECT_THAT(all, HasSubstr("std::char_traits<char>"));
  EXPECT_THAT(all, Not(HasSubstr("\x1b")));
}

TEST_F(ProfileViews, TimeDoesNotPassForCyclesAndABadEndFails) {
  const CliResult result = run_cli({"analyze", changed([](ProfileEntry& profile) {
                                      profile.events = {{"cpu-clock", 250'000}};
                                      profile.arrivals = {{{1, 0x1140}, 0, 400, 100'000'000}};
                                      profile.origins.clear();
                                      profile.bad_end = "exited with status 3";
                                    })});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, HasSubstr("time (cpu-clock), not of cycles, one every 0.25 ms"));
  EXPECT_THAT(result.out, HasSubstr("exited with status 3"));
  EXPECT_THAT(result.out, HasSubstr("  time  function\n100.0%  sum\n"));
}

TEST_F(ProfileViews, AnotherEventCanRankTheFunctions) {
  const nlohmann::json first = run_cli({"analyze", stored_, "-e", "0xcb,ipc", "--json"})
                                   .json()["results"][0]["functions"][0];
  EXPECT_EQ(first["name"], "parse");
  EXPECT_EQ(first["share"], 0.5);
  EXPECT_EQ(first["events"]["cycles"], 0.3);
  EXPECT_EQ(first["ratios"], R"({"ipc": 1.6})"_json);
  EXPECT_THAT(run_cli({"analyze", stored_, "-e", "page-faults"}).err, HasSubstr("was not sampled"));
}

TEST_F(ProfileViews, JsonHasItsKeys) {
  const nlohmann::json result = run_cli({"analyze", stored_, "--json"}).json()["results"][0];
  EXPECT_THAT(keys_of(result),
              ElementsAre("assumptions", "bad_end", "bottleneck", "events", "functions", "hot",
                          "lost_samples", "name", "notes", "objects", "ratios", "status",
                          "throttles", "topdown", "uncertain", "unchecked", "units", "warnings"));
  EXPECT_THAT(keys_of(result["events"][0]),
              ElementsAre("moved", "name", "period", "samples", "timing", "uncharged"));
  EXPECT_THAT(keys_of(result["objects"][0]), ElementsAre("build_id", "path", "share"));
  const nlohmann::json& sum = result["functions"][0];
  EXPECT_THAT(keys_of(sum),
              ElementsAre("address", "bottleneck", "events", "name", "notes", "object", "ratios",
                          "samples", "share", "topdown", "units"));
  EXPECT_EQ(sum["share"], 0.6);
  EXPECT_EQ(sum["events"]["L1D_CACHE_MISS_LD_NONSPEC"], 0.75);
  EXPECT_EQ(sum["topdown"]["useful"], 0.5);
  EXPECT_EQ(sum["bottleneck"]["unit"], "load");
  EXPECT_EQ(find_by(result["functions"], "name", "0x9a40").at("topdown"), nullptr);
  EXPECT_EQ(find_by(result["hot"], "event", "BRANCH_MISPRED_NONSPEC"), R"({
      "event": "BRANCH_MISPRED_NONSPEC", "address": "0x1244", "function": "parse",
      "object": "/home/me/app", "file": "/home/me/app.c", "line": 13,
      "text": "tbz w1, #0, 0x1250", "share": 0.5, "samples": 500})"_json);
  const nlohmann::json& arrival = result["uncertain"][0];
  EXPECT_THAT(keys_of(arrival),
              ElementsAre("address", "before", "charged_to", "event", "file", "function", "line",
                          "object", "samples", "share", "text"));
  EXPECT_EQ(arrival["before"][0]["address"], "0x1254");
}

TEST_F(ProfileViews, NamesStayTextInCsv) {
  const std::string csv = run_cli({"analyze", stored_, "--csv"}).out;
  EXPECT_THAT(csv, HasSubstr("sum,/home/me/app,cycles,0.6,60000,0.5,0,0.5,0,load\n"));
  EXPECT_THAT(csv, HasSubstr(",,0x1254,parse,/home/me/app.c,11,b.ne 0x1240,0.4\n"));
  for (const std::string& text : {csv, run_cli({"diff", stored_, stored_, "--csv"}).out}) {
    EXPECT_THAT(text, HasSubstr(R"(,"'=cmd|\x1b[2J</script><img src=x onerror=alert(1)>,""",)"));
    EXPECT_THAT(text, Not(ContainsRegex(",\"?=")));
  }
}

TEST_F(ProfileViews, CommandsThatCannotUseAProfileSaySo) {
  for (const auto& command : std::vector<std::vector<std::string>>{
           {"explain", stored_},
           {"identify", stored_},
           {"export", stored_, "--format", "tsv"},
           {"analyze", stored_, "--svg", scratch_.path("a.svg")},
           {"diff", stored_, source_folder() / "tests/cli/stored/scrambled-m4.jsonl"}}) {
    const CliResult result = run_cli(command);
    EXPECT_EQ(result.status, 2) << command.front();
    EXPECT_THAT(result.err, ContainsRegex("(a|no) profile"));
  }
}

TEST_F(ProfileViews, DiffTellsAFunctionThatChangedFromOneWhoseShareMoved) {
  const std::string faster = changed([](ProfileEntry& profile) {
    set_cycles(profile, 1, 30'000);
    set_cycles(profile, 2, 30'200);
    profile.functions[4].name = "find";
    profile.objects = {{"/tmp/app-new", "aa02"}, {"/lib/libz.so.1", "bb03"}};
  });
  const nlohmann::json diff = run_cli({"diff", stored_, faster, "--json"}).json();
  EXPECT_THAT(keys_of(diff), ElementsAre("a", "b", "command_a", "command_b", "event", "functions",
                                         "samples_a", "samples_b", "warnings", "whole"));
  const nlohmann::json& sum = diff["functions"][0];
  EXPECT_THAT(keys_of(sum),
              ElementsAre("count_a", "count_b", "count_change", "count_differs", "limit_a",
                          "limit_b", "name", "object_a", "object_b", "only_in", "share_a",
                          "share_b", "share_change", "share_differs"));
  EXPECT_EQ(sum["object_b"], "app-new");
  EXPECT_EQ(sum["count_change"], -0.5);
  EXPECT_EQ(sum["count_differs"], true);
  const nlohmann::json parse = find_by(diff["functions"], "name", "parse");
  EXPECT_EQ(parse["share_differs"], true);
  EXPECT_EQ(parse["count_differs"], false);
  EXPECT_EQ(find_by(diff["functions"], "name", "find")["only_in"], "b");
  // The library is another build, so its addresses are not matched.
  EXPECT_EQ(find_by(diff["functions"], "object_a", "libz.so.1").at("name"), nullptr);
  EXPECT_THAT(
      run_cli({"diff", stored_, faster}).out,
      ContainsRegex("60.0% +42.7% +-17.3 \\* +60.00M +30.00M +-50% \\* +sum \\(app-new\\)"));
}

TEST_F(ProfileViews, DiffClaimsNoMoreThanTheSamplesSupport) {
  const auto with = [&](const std::function<void(ProfileEntry&)>& change) {
    return run_cli({"diff", stored_, changed(change), "--json"});
  };
  const nlohmann::json doubled = with([](ProfileEntry& one) { set_cycles(one, 5, 20); }).json();
  for (const nlohmann::json& one : doubled["functions"]) {
    EXPECT_EQ(one["share_differs"], false) << one;
    EXPECT_EQ(one["count_differs"], false) << one;
  }
  const CliResult turns = with([](ProfileEntry& one) { one.events.back().pass = 1; });
  EXPECT_EQ(turns.json()["functions"][0].at("count_a"), nullptr);
  EXPECT_THAT(turns.err, HasSubstr("took turns"));
  const CliResult cycles_in_both = with([](ProfileEntry& one) {
    one.events.back().pass = 1;
    one.events.push_back({"cycles", 1000, SampleTiming::Skids, 1});
  });
  EXPECT_EQ(cycles_in_both.json()["functions"][0].at("count_a").type(),
            nlohmann::json::value_t::number_float);
  EXPECT_THAT(with([](ProfileEntry& one) { one.lost_samples = 5; }).err, HasSubstr("Only shares"));
  const CliResult time = with([](ProfileEntry& one) { one.events.front().name = "cpu-clock"; });
  EXPECT_EQ(time.status, 2);
  EXPECT_THAT(time.err, HasSubstr("same first event"));
}

TEST_F(ProfileViews, TheAtlasOfALargeProfileIsSmallAndNamesNoFolder) {
  const std::string large = changed([](ProfileEntry& profile) {
    for (std::uint32_t i = 0; i < 8000; ++i) {
      const auto function = static_cast<std::uint32_t>(profile.functions.size());
      profile.functions.push_back({"f" + std::to_string(i), 0, 0x10000 + 4 * i});
      profile.arrivals.push_back({{function, 0x10000 + 4 * i}, 0, 1, 1000});
      profile.calls.push_back({1, function, 1000});
    }
  });
  ASSERT_EQ(run_cli({"report", large, "-o", scratch_.path("a.html")}).status, 0);
  const std::string page = scratch_.read("a.html");
  // The page's script and styles are the same for every profile, so only its data is measured.
  const std::size_t data = page.find(R"(<script id="data")");
  ASSERT_NE(data, std::string::npos);
  EXPECT_LT(page.find("</script>", data) - data, 140'000U);
  EXPECT_EQ(page.find("/home/me"), std::string::npos);
}

}  // namespace
}  // namespace m1pmu
