// The guest's kernels and the simulator lack SME. QEMU's user mode has it, and ends streaming mode
// at a system call as Linux does, so whole harnesses run there. Perf's ioctl fails, which is no
// matter.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "backend/window.h"
#include "host/process.h"
#include "support/files.h"
#include "support/workloads.h"

namespace m1pmu {
namespace {

class StreamingMode : public testing::Test {
 protected:
  void SetUp() override {
    for (const char* program : {"qemu-aarch64", "aarch64-linux-gnu-as", "aarch64-linux-gnu-ld"}) {
      if (!find_program(program)) GTEST_SKIP() << "there is no " << program << " on PATH";
    }
  }

  static Workload workload_with(const std::string& setup, const std::string& body,
                                const Window& window) {
    const std::string text = "//@ unroll 2\n//@ iterations 2\n//@ setup\n" + setup + "\n//@ real\n";
    return build_workload(parse_plain_snippet({"test", "test.s", text + body}), {}, {window});
  }

  // Calls the harness, and exits with what SVCR then holds. Its error output is QEMU's log, a line
  // for each instruction that ran.
  ProcessResult run(const Program& program, const std::string& cpu = "max") const {
    const std::string source = fmt::format(
        ".section .harness, \"ax\"\n.inst {}\n"
        ".section .mailbox, \"aw\"\n.space {}\n"
        ".text\n.globl _start\n_start: ldr x0, ={}\nblr x0\nmrs x0, s3_3_c4_c2_2\n"
        "mov x8, #93\nsvc #0\n",
        fmt::join(program.code, ","), layout::kAlignment, program.entry);
    const std::string object = scratch_.path("run.o");
    const std::string linked = scratch_.path("run");
    EXPECT_TRUE(run_process({"aarch64-linux-gnu-as", scratch_.write("run.s", source), "-o", object})
                    .succeeded());
    EXPECT_TRUE(run_process({"aarch64-linux-gnu-ld", object, "-o", linked,
                             fmt::format("-Ttext={:#x}", layout::kBegin),
                             fmt::format("--section-start=.harness={:#x}", program.base),
                             fmt::format("--section-start=.mailbox={:#x}", layout::kMailbox)})
                    .succeeded());
    return run_process({"qemu-aarch64", "-cpu", cpu, "-d", "exec,nochain", linked},
                       {.folder = scratch_.path(""),
                        .environment = {"QEMU_SINGLESTEP=1", "QEMU_ONE_INSN_PER_TB=1"}});
  }

  Scratch scratch_;
};

TEST_F(StreamingMode, ABodyUnderPerfFindsTheModeAndRegistersThatItsSetUpLeft) {
  std::string setup = "smstart\nmov x1, #1\nmsr fpsr, x1\nmov x0, #77\n";
  std::string body = "mrs x3, svcr\ncmp x3, #3\nb.ne 1f\nmrs x3, fpsr\ncmp x3, x1\nb.ne 1f\n";
  // The last element of some vectors, and the size of each predicate. Naming every vector would
  // leave the harness no register number for its loop.
  for (const int z : {0, 4, 5, 13, 31}) {
    setup += fmt::format("dup z{0}.d, #{0} + 1\n", z);
    body += fmt::format("lastb x3, p0, z{0}.d\ncmp x3, #{0} + 1\nb.ne 1f\n", z);
  }
  setup += "ptrue p0.b\n";
  for (int p = 1; p < 16; ++p) {
    setup += fmt::format("mov x3, #{0}\nwhilelo p{0}.b, xzr, x3\n", p);
    body += fmt::format("cntp x3, p0, p{0}.b\ncmp x3, #{0}\nb.ne 1f\n", p);
  }
  body += "cmp x0, #77\nb.eq 2f\n1: brk #0\n2:\n";
  const Program program =
      workload_with(setup, body, perf_window(Sme::Present)).program(Variant::Real);
  for (const char* bytes : {"16", "64", "256"}) {
    EXPECT_TRUE(run(program, fmt::format("max,sme-default-vector-length={}", bytes)).succeeded())
        << bytes;
  }
  // This shows that QEMU's system call does end the mode.
  const Workload unsaved = workload_with(setup, body, perf_window(Sme::Absent));
  EXPECT_FALSE(run(unsaved.program(Variant::Real)).succeeded());
}

TEST_F(StreamingMode, OtherCodeUnderPerfStaysOutOfIt) {
  const Workload workload = workload_with(
      "movi v5.2d, #0xff", "mrs x3, svcr\ncbnz x3, 1f\nmov x3, v5.d[1]\ncbnz x3, 2f\n1: brk #0\n2:",
      perf_window(Sme::Present));
  EXPECT_TRUE(run(workload.program(Variant::Real)).succeeded());
}

TEST_F(StreamingMode, TheEmptyProgramHasAllThatPerfsWindowAddsInIt) {
  const Workload workload = workload_with("smstart", "nop", perf_window(Sme::Present));
  const auto instructions = [&](Variant variant) {
    return std::ranges::count(run(workload.program(variant)).err, '\n');
  };
  EXPECT_EQ(instructions(Variant::Real) - instructions(Variant::Empty), 4);
}

TEST_F(StreamingMode, EndsBeforeTheWorkerGoesOn) {
  const Window no_calls = [](int) { return WindowCode(); };
  const auto svcr_after = [&](const Window& window) {
    return run(workload_with("smstart", "nop", window).program(Variant::Real)).status;
  };
  EXPECT_EQ(svcr_after(no_calls), 3);
  EXPECT_EQ(svcr_after(leaving_streaming_mode(no_calls, Sme::Present)), 0);
}

}  // namespace
}  // namespace m1pmu
