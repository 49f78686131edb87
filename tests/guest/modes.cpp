// modes dit|ssbs: succeeds if that mode, once flipped as a snippet might, is put back.

#include <cstdint>
#include <string_view>

#include "backend/worker/thread_state.h"

namespace {

constexpr std::uint64_t kDitBit = std::uint64_t{1} << 24;
constexpr std::uint64_t kSsbsBit = std::uint64_t{1} << 12;

std::uint64_t read_modes() {
  std::uint64_t dit = 0;
  std::uint64_t ssbs = 0;
  __asm__ volatile("mrs %0, s3_3_c4_c2_5\n\tmrs %1, s3_3_c4_c2_6" : "=r"(dit), "=r"(ssbs));
  return dit | ssbs;
}

void write_modes(std::uint64_t modes) {
  __asm__ volatile("msr s3_3_c4_c2_5, %0\n\tmsr s3_3_c4_c2_6, %1"
                   :
                   : "r"(modes & kDitBit), "r"(modes & kSsbsBit));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::uint64_t before = read_modes();
  const std::uint64_t flipped = before ^ (std::string_view(argv[1]) == "dit" ? kDitBit : kSsbsBit);
  m1pmu::save_thread_state();
  write_modes(flipped);
  if (read_modes() != flipped) return 2;
  m1pmu::restore_thread_state();
  return read_modes() == before ? 0 : 1;
}
