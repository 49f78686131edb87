// What others may do while a lease is held. Children and threads start on the holder's CPU.
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <thread>

#include "scenario.h"

namespace hostile {
namespace {

void require_locked_out(int fd) {
  require(!has_access(), "nobody but the holder has access");
  require_equal(error_of(ioctl(fd, M1PMU_IOC_CHECK)), ESRCH, "the check says whose lease it is");
}

void sleep_until_switched(const Holder& holder) { holder.device.sleep_through_a_switch(); }

// The holder never sleeps, so whatever else runs on its CPU has preempted it.
void stay_busy_during_child(const Action& action) {
  const pid_t child = spawn(action);
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) require(has_access(), "the holder has access");
  require_equal(status, 0, "the child succeeds");
}

void be_preempted(const Holder& holder) {
  const uint64_t before = holder.device.status().switches;
  stay_busy_during_child([&] { require_locked_out(holder.device.fd()); });
  require(holder.device.status().switches > before, "the preemption is counted");
}

void run_sibling(const Holder& holder) {
  std::thread([&] { require_locked_out(holder.device.fd()); }).join();
}

void idle_deeply(const Holder& holder) { tell_emulator("deep_idle", holder.cpu); }

void close_in_child(const Holder& holder) {
  in_child([&] {
    require_locked_out(holder.device.fd());
    require_equal(holder.device.lease(holder.cpu), EALREADY, "the child cannot take it over");
    close(holder.device.fd());
  });
}

// Sends the descriptor, or with -1 receives one.
int pass_descriptor(int socket, int fd) {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(fd))] = {};
  msghdr message{};
  message.msg_iov = &data;
  message.msg_iovlen = 1;
  message.msg_control = control;
  message.msg_controllen = sizeof(control);
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  header->cmsg_len = CMSG_LEN(sizeof(fd));
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  memcpy(CMSG_DATA(header), &fd, sizeof(fd));
  require((fd >= 0 ? sendmsg(socket, &message, 0) : recvmsg(socket, &message, 0)) == 1,
          "the descriptor is passed");
  memcpy(&fd, CMSG_DATA(header), sizeof(fd));
  return fd;
}

void pass_to_another_process(const Holder& holder) {
  int sockets[2];
  require(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0, "socketpair works");
  pass_descriptor(sockets[0], holder.device.fd());
  in_child([&] {
    close(holder.device.fd());
    const int received = pass_descriptor(sockets[1], -1);
    require_locked_out(received);
    close(received);
  });
  for (const int socket : sockets) close(socket);
}

void take_again(const Holder& holder) {
  require_equal(holder.device.lease(holder.cpu), EALREADY, "a file gives one lease");
  require_equal(Device().lease(holder.cpu), EBUSY, "the holder cannot take its CPU twice");
  in_child([&] {
    become(kOwner);
    require_equal(Device().lease(holder.cpu), EBUSY, "a second taker finds it busy");
  });
}

void try_as_stranger(const Holder& holder) {
  in_child([&] {
    become(kStranger);
    require_locked_out(holder.device.fd());
    require_equal(Device().lease(holder.cpu), EPERM, "another user is refused");
  });
}

void open_flexible_event(const Holder& holder) {
  const PerfEvent event(holder.cpu, PerfEvent::Kind::Flexible);
  sleep_until_switched(holder);
  require(!event.is_running(), "the event waits");
}

void open_pinned_event(const Holder& holder) {
  require(!PerfEvent(holder.cpu, PerfEvent::Kind::Pinned).is_running(), "the newer event loses");
}

void open_pinned_event_from_afar(const Holder& holder) {
  stay_busy_during_child([&] {
    pin(kHelperCpu);
    open_pinned_event(holder);
  });
}

void profile_another_process(const Holder& /*holder*/) {
  in_child([] {
    require(!PerfEvent(PerfEvent::kThisThread, PerfEvent::Kind::Pinned).is_running(),
            "a task's event does not run on the leased CPU");
  });
}

void remove_module(const Holder& /*holder*/) {
  require_equal(error_of(syscall(SYS_delete_module, "m1pmu", O_NONBLOCK)), EWOULDBLOCK,
                "the module is in use");
}

void pass_bad_arguments(const Holder& holder) { require_bad_arguments_refused(holder.cpu); }

}  // namespace

const std::vector<Disturbance>& disturbances() {
  static const std::vector<Disturbance> all = {
      {"a sleep", sleep_until_switched},
      {"preemption by another process", be_preempted},
      {"a sibling thread on its CPU", run_sibling},
      {"deep idle", idle_deeply},
      {"a close in a forked child", close_in_child},
      {"a passed descriptor", pass_to_another_process},
      {"a second taker", take_again},
      {"another user", try_as_stranger},
      {"rmmod", remove_module},
      {"wrong ioctl arguments", pass_bad_arguments},
      {"a new perf event", open_flexible_event, Perf::Used},
      {"a new pinned perf event", open_pinned_event, Perf::Used},
      {"a new pinned perf event from another CPU", open_pinned_event_from_afar, Perf::Used},
      {"perf on another process", profile_another_process, Perf::Used},
  };
  return all;
}

}  // namespace hostile
