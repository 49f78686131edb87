#include "backend/worker/sandbox.h"

#include <fmt/format.h>
#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <vector>

#include "backend/window.h"
#include "base/error.h"
#include "host/process.h"
#include "kmod/m1pmu_uapi.h"

namespace m1pmu {
namespace {

constexpr Account kNobody{65534, 65534};

#ifdef __aarch64__
constexpr std::uint32_t kAuditArchitecture = AUDIT_ARCH_AARCH64;
#else
constexpr std::uint32_t kAuditArchitecture = AUDIT_ARCH_X86_64;
#endif

// The first few are for the worker's loop, and the rest for throwing an exception.
constexpr auto kWorkerCalls = std::to_array<std::uint32_t>(
    {SYS_recvmsg, SYS_sendmsg, SYS_dup3, SYS_close, SYS_getrusage, SYS_rt_sigreturn, SYS_exit_group,
     SYS_restart_syscall, SYS_brk, SYS_mmap, SYS_munmap, SYS_futex, SYS_getrandom});

Error sandbox_error(std::string_view action) {
  return {ErrorKind::Refused, fmt::format("snippets are not run, because the worker cannot {}: {}",
                                          action, errno_text(errno))};
}

// Builds a seccomp filter from rules. The first rule that matches decides.
class CallFilter {
 public:
  // Loads 32 bits. Fields are little-endian, so a 64-bit field's offset gives its low half.
  void load(std::size_t offset) { add(BPF_LD | BPF_W | BPF_ABS, offset); }
  void allow_if(std::uint32_t value) {
    add(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1);
    add(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  }
  void refuse_unless(std::uint32_t value) {
    add(BPF_JMP | BPF_JEQ | BPF_K, value, 1, 0);
    refuse();
  }
  void refuse() { add(BPF_RET | BPF_K, SECCOMP_RET_TRAP); }
  // Runs `inner` if the loaded word is in [first, end). Every path through `inner` must return a
  // verdict.
  void within(std::uint32_t first, std::uint32_t end, const CallFilter& inner) {
    const auto size = static_cast<std::uint8_t>(inner.code_.size());
    add(BPF_JMP | BPF_JGE | BPF_K, first, 0, size + 1);
    add(BPF_JMP | BPF_JGE | BPF_K, end, size, 0);
    code_.insert(code_.end(), inner.code_.begin(), inner.code_.end());
  }

  bool install() {
    const sock_fprog program{static_cast<unsigned short>(code_.size()), code_.data()};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
  }

 private:
  void add(std::uint16_t operation, std::size_t value, std::uint8_t yes = 0, std::uint8_t no = 0) {
    code_.push_back({operation, yes, no, static_cast<std::uint32_t>(value)});
  }

  std::vector<sock_filter> code_;
};

constexpr std::size_t argument_offset(std::size_t index) {
  return offsetof(seccomp_data, args) + index * sizeof(std::uint64_t);
}

}  // namespace

void close_descriptors_except(int kept) {
  for (int descriptor = 0; descriptor < kept; ++descriptor) close(descriptor);
  if (syscall(SYS_close_range, kept + 1, ~0U, 0) == 0) return;
  for (long descriptor = sysconf(_SC_OPEN_MAX); descriptor > kept; --descriptor) {
    close(static_cast<int>(descriptor));
  }
}

void drop_privileges() {
  const auto [user, group] =
      getuid() == 0 ? sudo_caller().value_or(kNobody) : Account{getuid(), getgid()};
  // EINVAL means that this is a user namespace without that id. Its root is an ordinary user
  // outside it, so it is safe to go on.
  if (!become({user, group}) && errno != EINVAL) {
    throw sandbox_error(fmt::format("become uid {} (run m1pmu as an ordinary user)", user));
  }
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  if (syscall(SYS_capset, &header, none.data()) != 0) throw sandbox_error("drop its capabilities");
}

void restrict_system_calls() {
  CallFilter from_workload;
  from_workload.load(offsetof(seccomp_data, nr));
  from_workload.refuse_unless(SYS_ioctl);
  from_workload.load(argument_offset(0));
  from_workload.refuse_unless(kPerfLeaderDescriptor);
  from_workload.load(argument_offset(1));
  from_workload.allow_if(PERF_EVENT_IOC_ENABLE);
  from_workload.allow_if(PERF_EVENT_IOC_DISABLE);
  from_workload.refuse();

  static_assert((layout::kBegin | layout::kEnd) % (std::uint64_t{1} << 32) == 0);
  CallFilter filter;
  filter.load(offsetof(seccomp_data, arch));
  filter.refuse_unless(kAuditArchitecture);
  filter.load(offsetof(seccomp_data, instruction_pointer) + sizeof(std::uint32_t));
  filter.within(layout::kBegin >> 32, layout::kEnd >> 32, from_workload);
  filter.load(offsetof(seccomp_data, nr));
  for (const std::uint32_t call : kWorkerCalls) filter.allow_if(call);
  filter.refuse_unless(SYS_ioctl);
  filter.load(argument_offset(1));
  filter.allow_if(M1PMU_IOC_CHECK);
  filter.refuse();
  if (!filter.install()) throw sandbox_error("filter its system calls (it needs seccomp)");
}

}  // namespace m1pmu
