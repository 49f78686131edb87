/* Counts the page faults and the instructions of work whose counts are known.
 *   cc -O2 count.c $(pkg-config --cflags --libs m1pmu) && ./a.out */
#define _DEFAULT_SOURCE
#include <inttypes.h>
#include <m1pmu/m1pmu.h>
#include <stdio.h>

#include "known_work.h"

/* Not inlined, so that each call runs the same instructions around the loop. */
__attribute__((noinline)) static int count_spin(m1pmu_meter* meter, uint64_t turns,
                                                uint64_t* instructions) {
  m1pmu_start(meter);
  spin(turns);
  m1pmu_stop(meter);
  return m1pmu_read(meter, "instructions", instructions);
}

int main(void) {
  m1pmu_meter* meter = m1pmu_open("page-faults,instructions,ipc");
  printf("counting through: %s\n", m1pmu_backend(meter));

  const struct pages pages = map_pages(1000);
  m1pmu_start(meter);
  touch_pages(pages);
  m1pmu_stop(meter);
  uint64_t faults;
  if (m1pmu_read(meter, "page-faults", &faults) == 0) {
    printf("1000 pages: %" PRIu64 " page faults\n", faults);
  } else {
    puts(m1pmu_error(meter));
  }

  /* Starting and stopping add the same few instructions to every region. */
  uint64_t one_turn;
  uint64_t many_turns;
  if (count_spin(meter, 1, &one_turn) == 0 && count_spin(meter, 100001, &many_turns) == 0) {
    printf("100000 more turns: %" PRIu64 " more instructions\n", many_turns - one_turn);
  } else {
    puts(m1pmu_error(meter));
  }

  double ipc;
  if (m1pmu_read_metric(meter, "ipc", &ipc) == 0) {
    printf("%.2f instructions a cycle\n", ipc);
  } else {
    puts(m1pmu_error(meter));
  }
  m1pmu_close(meter);
  return 0;
}
