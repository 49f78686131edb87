// The worker's process, on any machine: C++ stands in for the snippets, which the guest's tests
// run.
#include "backend/worker/worker.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>

#include "host/system_files.h"
#include "support/errors.h"

namespace m1pmu {
namespace {

using testing::HasSubstr;

class WorkerTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!Mapping(reinterpret_cast<void*>(layout::kMailbox), 1, PROT_NONE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE)) {
      GTEST_SKIP() << "a sanitizer has the addresses that workloads are mapped at";
    }
  }

  Worker& start(const std::function<std::uint64_t()>& work) {
    return worker.emplace(workload, 1, cpu, [&] {
      return [work](const RunRequest&, LoadedWorkload&) { return RunOutcome{.switches = work()}; };
    });
  }
  Failure failure_of_running(const std::function<std::uint64_t()>& work, Seconds time = kAmple) {
    return failure_of([&] { start(work).run({}, time); });
  }
  std::string in_proc(const std::string& name) const {
    return "/proc/" + std::to_string(worker->process()) + "/" + name;
  }
  std::string status(std::string_view key) const {
    return find_field(read_system_file(in_proc("status")).value(), key, ':').value();
  }

  static constexpr Seconds kAmple{60};
  int cpu = allowed_cpus().back();
  Workload workload{.file = "a.s", .memory = {.bytes = kMiB}, .programs = {{}, {}, {}}};
  std::optional<Worker> worker;
};

TEST_F(WorkerTest, AFunctionsDataAndEachOfItsMemoriesAreMapped) {
  constexpr Address kConstants = layout::kCode + kMiB;
  constexpr Address kData = layout::kCode + 2 * kMiB;
  const auto word_at = [](Address address) -> auto& {
    return *reinterpret_cast<volatile std::uint32_t*>(address);
  };
  workload.memory.regions = 2;
  workload.programs[0].linked = std::make_shared<LinkedCode>(
      LinkedCode{.segments = {{kConstants, 4, {100}, false}, {kData, kMiB, {20}, true}}});
  start([&] {
    word_at(kData + kMiB - 4) = word_at(kData + kMiB - 4) + 3;
    return word_at(kConstants) + word_at(kData) + word_at(kData + kMiB - 4) +
           word_at(workload.memory.base(1) + kMiB - 4);
  });
  EXPECT_EQ(worker->run({}, kAmple).switches, 123U);
  for (const Address guarded : {kConstants, layout::kMemory + kMiB}) {
    const auto write = [&] {
      word_at(guarded) = 1;
      return 0;
    };
    EXPECT_EQ(failure_of_running(write).kind, ErrorKind::Fault);
  }
}

TEST_F(WorkerTest, ItsMemoryLastsFromRunToRun) {
  start([] { return ++*reinterpret_cast<std::uint64_t*>(layout::kMemory); });
  EXPECT_EQ(worker->run({}, kAmple).switches, 1);
  EXPECT_EQ(worker->run({}, kAmple).switches, 2);
}

TEST_F(WorkerTest, ItIsPinnedAndKeepsNoPrivilegeOrDescriptor) {
  const Descriptor secret(open("/dev/null", O_RDONLY));
  start([] { return 0; });
  EXPECT_EQ(status("Cpus_allowed_list"), std::to_string(cpu));
  const bool has_other_users = !read_system_file("/proc/self/uid_map").value_or("").ends_with(" 1");
  if (has_other_users) {
    EXPECT_THAT(status("Uid"), testing::Not(testing::StartsWith("0")));
  }
  EXPECT_EQ(status("CapPrm"), "0000000000000000");
  EXPECT_EQ(status("NoNewPrivs"), "1");
  EXPECT_EQ(status("Seccomp"), "2");
  EXPECT_THAT(list_system_folder(in_proc("fd")), testing::ElementsAre("3"));
}

TEST_F(WorkerTest, WhenItEndsItsProcessIsGoneAndTheParentHasItsCpusBack) {
  const std::vector<int> before = allowed_cpus();
  const pid_t process = start([] { return 0; }).process();
  if (before.size() > 1) {
    EXPECT_THAT(allowed_cpus(), testing::Not(testing::Contains(cpu)));
  }
  worker.reset();
  EXPECT_NE(kill(process, 0), 0);
  EXPECT_EQ(allowed_cpus(), before);
}

TEST_F(WorkerTest, RunningOffTheMemoryIsAFaultWithItsAddress) {
  const Failure failure = failure_of_running(
      [] { return *reinterpret_cast<volatile std::uint64_t*>(layout::kMemory + kMiB); });
  EXPECT_EQ(failure.kind, ErrorKind::Fault);
  EXPECT_EQ(failure.file, "a.s");
  EXPECT_THAT(failure.message, HasSubstr("x28+0x100000"));
}

TEST_F(WorkerTest, ASystemCallIsAFault) {
  EXPECT_THAT(failure_of_running([] { return open("/dev/null", O_RDONLY); }).message,
              HasSubstr("system call"));
}

TEST_F(WorkerTest, AnEndlessRunIsATimeout) {
  const auto forever = []() -> std::uint64_t {
    for (;;) __asm__ volatile("");
  };
  EXPECT_EQ(failure_of_running(forever, Seconds(0.02)).kind, ErrorKind::Timeout);
}

TEST_F(WorkerTest, LostAccessIsNotPutDownToTheSnippetsFile) {
  EXPECT_EQ(failure_of_running([]() -> std::uint64_t { throw Error(ErrorKind::Access, "lost"); }),
            (Failure{ErrorKind::Access, "lost"}));
}

TEST_F(WorkerTest, BeingKilledIsReported) {
  kill(start([] { return 0; }).process(), SIGKILL);
  EXPECT_THAT(failure_of([&] { worker->run({}, kAmple); }).message, HasSubstr("was killed"));
}

TEST_F(WorkerTest, MemoryThatIsNotThereIsRefusedBeforeItIsWritten) {
  workload.memory.bytes = std::uint64_t{1} << 50;
  EXPECT_EQ(failure_of_running([] { return 0; }).kind, ErrorKind::Limit);
}

}  // namespace
}  // namespace m1pmu
