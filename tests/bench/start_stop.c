/* Prints the time of m1pmu_start() and m1pmu_stop() over that of the two ioctls
 * which turn perf's count of page faults on and off. The two take turns, and the ratio is the
 * median of 201 rounds. */
#define _GNU_SOURCE
#include <linux/perf_event.h>
#include <m1pmu/m1pmu.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { kRounds = 201, kPairs = 1000 };

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

static double time_bare_calls(void) {
  struct perf_event_attr attributes = {.size = sizeof attributes,
                                       .type = PERF_TYPE_SOFTWARE,
                                       .config = PERF_COUNT_SW_PAGE_FAULTS,
                                       .disabled = 1,
                                       .exclude_kernel = 1};
  const int event = syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
  if (event < 0) {
    perror("perf_event_open");
    exit(1);
  }
  const double start = seconds();
  for (int pair = 0; pair < kPairs; ++pair) {
    ioctl(event, PERF_EVENT_IOC_ENABLE, 0);
    ioctl(event, PERF_EVENT_IOC_DISABLE, 0);
  }
  const double taken = seconds() - start;
  close(event);
  return taken;
}

static double time_library(void) {
  m1pmu_meter* meter = m1pmu_open_with("page-faults", M1PMU_PERF_ONLY);
  const double start = seconds();
  for (int pair = 0; pair < kPairs; ++pair) {
    m1pmu_start(meter);
    m1pmu_stop(meter);
  }
  const double taken = seconds() - start;
  uint64_t faults;
  if (m1pmu_read(meter, "page-faults", &faults) != 0) {
    fprintf(stderr, "%s\n", m1pmu_error(meter));
    exit(1);
  }
  m1pmu_close(meter);
  return taken;
}

static int by_value(const void* one, const void* other) {
  const double difference = *(const double*)one - *(const double*)other;
  return (difference > 0) - (difference < 0);
}

int main(void) {
  double ratios[kRounds];
  for (int round = 0; round < kRounds; ++round) ratios[round] = time_library() / time_bare_calls();
  qsort(ratios, kRounds, sizeof ratios[0], by_value);
  printf("%.3f\n", ratios[kRounds / 2]);
  return 0;
}
