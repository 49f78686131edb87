// `profile` with the real perf, on events that every machine has.
#include <gmock/gmock.h>
#include <unistd.h>

#include "base/text.h"
#include "host/perf_event.h"
#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using ::testing::HasSubstr;

// Its page faults are split 4 : 2 : 1 : 1 between a library, a thread, a child and itself.
constexpr std::string_view kFaultingProgram = R"(#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#define TOUCH(pages) { long size = getpagesize(); \
  char* bytes = mmap(0, pages * size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); \
  madvise(bytes, pages * size, MADV_NOHUGEPAGE); \
  for (long i = 0; i < pages; ++i) ((volatile char*)bytes)[i * size]; }
#ifdef LIBRARY
void in_library(void) TOUCH(16000)
#else
void in_library(void);
void* in_thread(void* unused) { TOUCH(8000) return unused; }
void in_child(void) TOUCH(4000)
void in_main(void) TOUCH(4000)
int main(int argc, char** argv) {
  pthread_t thread;
  if (fork() == 0) { in_child(); _exit(0); }
  pthread_create(&thread, 0, in_thread, 0);
  in_library();
  in_main();
  pthread_join(thread, 0);
  wait(0);
  puts("done");
  if (argc > 1 && *argv[1] == 'c') raise(SIGSEGV);
  if (argc > 1 && *argv[1] == 'i') { kill(getppid(), SIGINT); pause(); }
}
#endif
)";

class ProfileRun : public testing::Test {
 protected:
  void SetUp() override {
    const int error = PerfGroup({}).try_add({PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS});
    if (error != 0) GTEST_SKIP() << perf_error(error, {}).what();
  }

  void run_or_fail(const std::vector<std::string>& command) const {
    const ProcessResult run = run_process(command, {.folder = scratch.path()});
    EXPECT_TRUE(run.succeeded()) << run.err;
  }

  std::string build(const std::string& flag = "-g") const {
    const std::string source = scratch.write("faults.c", kFaultingProgram);
    const std::string library = scratch.path("lib (1).so");
    run_or_fail({"cc", flag, "-DLIBRARY", "-shared", "-fPIC", source, "-o", library});
    run_or_fail({"cc", flag, "-pthread", source, library, "-o", "faults"});
    return scratch.path("faults");
  }

  static double share_of(const nlohmann::json& result, const std::string& function) {
    return find_by(result["functions"], "name", function).value("share", 0.0);
  }

  Scratch scratch;
};

TEST_F(ProfileRun, IncludesThreadsChildrenAndLibraries) {
  const CliResult run = run_cli({"profile", "--json", "-e", "page-faults", "--", build()});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.err, HasSubstr("done\n")) << "the program's output stays out of the JSON";
  const nlohmann::json result = run.json()["results"][0];
  EXPECT_NEAR(share_of(result, "in_library"), 0.5, 0.02);
  EXPECT_NEAR(share_of(result, "in_thread"), 0.25, 0.02);
  EXPECT_NEAR(share_of(result, "in_child"), 0.125, 0.02);
  EXPECT_NEAR(share_of(result, "in_main"), 0.125, 0.02);
  const nlohmann::json hot = result["hot"][0];
  EXPECT_EQ(hot["function"], "in_library");
  EXPECT_EQ(hot["file"], scratch.path("faults.c"));
  EXPECT_EQ(hot["line"], 12);
  EXPECT_THAT(hot["text"].get<std::string>(), testing::ContainsRegex("^(movzbl|ldrb) "));
}

TEST_F(ProfileRun, ImportAgreesWithPerfReportOnTheSameSamples) {
  const std::string program = build();
  for (const char* chains : {"--call-graph=fp", "--sample-cpu"}) {
    run_or_fail({"perf", "record", "-N", "-o", "perf.data", "--no-bpf-event", "-e", "page-faults:u",
                 chains, program});
    const nlohmann::json result =
        run_cli({"import", scratch.path("perf.data"), "--json"}).json()["results"][0];
    const std::string report = run_process({"perf", "report", "-i", "perf.data", "-q", "-g", "none",
                                            "--no-children", "--sort", "symbol"},
                                           {.folder = scratch.path()})
                                   .out;
    int compared = 0;
    for (const std::string_view line : split(report, '\n')) {
      const std::vector<std::string_view> words = split_words(line);
      if (words.size() < 3 || !words[2].starts_with("in_")) continue;
      EXPECT_NEAR(100 * share_of(result, std::string(words[2])), std::stod(std::string(words[0])),
                  0.011);
      ++compared;
    }
    EXPECT_GE(compared, 2) << report;
    EXPECT_THAT(result["hot"][0]["text"].get<std::string>(),
                testing::ContainsRegex("^(movzbl|ldrb) "));
  }
}

TEST_F(ProfileRun, AProgramThatCrashesOrIsInterruptedKeepsItsProfile) {
  const std::string program = build();
  for (const auto& [how, status, said] :
       {std::tuple{"crash", 1, "killed by signal 11"}, {"interrupt", 130, "was interrupted"}}) {
    const std::string kept = scratch.path(how);
    const CliResult run = run_cli({"profile", "-e", "page-faults", "-o", kept, "--", program, how});
    EXPECT_EQ(run.status, status) << run.err;
    EXPECT_THAT(run.out + run.err, HasSubstr(said));
    EXPECT_NEAR(share_of(run_cli({"analyze", kept, "--json"}).json()["results"][0], "in_library"),
                0.5, 0.02);
  }
}

TEST_F(ProfileRun, AStrippedProgramGivesAddresses) {
  const nlohmann::json result =
      run_cli({"profile", "--json", "-e", "page-faults", "--", build("-s")}).json()["results"][0];
  const nlohmann::json hot = result["hot"][1];
  EXPECT_EQ(hot["function"], hot["address"]);
  EXPECT_NEAR(hot["share"].get<double>(), 0.25, 0.02);
  EXPECT_THAT(hot["text"].get<std::string>(), testing::ContainsRegex("^(movzbl|ldrb) "));
}

TEST_F(ProfileRun, TheProgramGetsItsOwnWordsPathAndOutput) {
  const CliResult run = run_cli({"profile", "sh", "-c", "echo \"$PATH $0 $1\"", "--json", "a b"},
                                {.environment = {"PATH=/usr/bin:/bin"}});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, testing::StartsWith("/usr/bin:/bin --json a b\n"));
}

TEST_F(ProfileRun, NeedsNoRoot) {
  if (getuid() != 0) GTEST_SKIP() << "every other test shows it";
  constexpr Account kNobody{65534, 65534};
  std::filesystem::permissions(scratch.path(), std::filesystem::perms::all);
  std::filesystem::copy(built_tool(), scratch.path("m1pmu"));
  const ProcessResult run = run_process({scratch.path("m1pmu"), "profile", "--", build()},
                                        {.folder = scratch.path(), .account = kNobody});
  if (run.err.find("perf is not permitted") != std::string::npos) GTEST_SKIP() << run.err;
  EXPECT_TRUE(run.succeeded()) << run.err;
  EXPECT_THAT(run.out, HasSubstr("in_library"));
}

TEST_F(ProfileRun, SaysWhatToDoWithoutPerfOrAProgram) {
  const CliResult no_perf =
      run_cli({"profile", "--", "/bin/true"}, {.environment = {"PATH=" + scratch.path()}});
  EXPECT_EQ(no_perf.status, 3);
  EXPECT_THAT(no_perf.err, HasSubstr("or set M1PMU_PERF"));

  const CliResult no_program = run_cli({"profile", "--", "./absent program"});
  EXPECT_EQ(no_program.status, 2);
  EXPECT_THAT(no_program.err, HasSubstr("was not found"));
}

TEST_F(ProfileRun, DoesNotRunTheProgramIfPerfCannotSample) {
  const std::string perf = scratch.write(
      "perf",
      "#!/bin/sh\n[ $1 = --version ] && exec echo perf version 9\necho no room >&2\nexit 1\n");
  std::filesystem::permissions(perf, std::filesystem::perms::owner_all);
  const CliResult run = run_cli({"profile", "--", "touch", scratch.path("ran")},
                                {.environment = {"M1PMU_PERF=" + perf}});
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.err, HasSubstr("failed to start: no room"));
  EXPECT_FALSE(std::filesystem::exists(scratch.path("ran")));
}

}  // namespace
}  // namespace m1pmu
