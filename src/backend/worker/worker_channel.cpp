#include "backend/worker/worker_channel.h"

#include <sys/socket.h>

#include <cerrno>
#include <cstring>

namespace m1pmu {
namespace {

struct PacketHeader {
  iovec data;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{};

  PacketHeader(void* packet, std::size_t size, bool with_descriptor) : data{packet, size} {
    message.msg_iov = &data;
    message.msg_iovlen = 1;
    if (!with_descriptor) return;
    message.msg_control = control.data();
    message.msg_controllen = control.size();
  }
};

}  // namespace

bool send_packet(int channel, const void* packet, std::size_t size, int descriptor) {
  PacketHeader header(const_cast<void*>(packet), size, descriptor >= 0);
  if (cmsghdr* rights = CMSG_FIRSTHDR(&header.message)) {
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(sizeof descriptor);
    std::memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
  }
  ssize_t sent = 0;
  do {
    sent = sendmsg(channel, &header.message, MSG_NOSIGNAL);
  } while (sent < 0 && errno == EINTR);
  return sent == static_cast<ssize_t>(size);
}

bool receive_packet(int channel, void* packet, std::size_t size, Descriptor* descriptor) {
  PacketHeader header(packet, size, descriptor != nullptr);
  ssize_t got = 0;
  do {
    got = recvmsg(channel, &header.message, 0);
  } while (got < 0 && errno == EINTR);
  if (got != static_cast<ssize_t>(size)) return false;
  const cmsghdr* rights = CMSG_FIRSTHDR(&header.message);
  if (descriptor != nullptr && rights != nullptr) {
    int number = -1;
    std::memcpy(&number, CMSG_DATA(rights), sizeof number);
    *descriptor = Descriptor(number);
  }
  return true;
}

}  // namespace m1pmu
