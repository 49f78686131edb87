#pragma once

#include <sched.h>
#include <sys/types.h>

#include <vector>

namespace m1pmu {

// The CPUs that the calling thread may run on.
std::vector<int> allowed_cpus();

// Confines the calling thread, and the children that it starts, until it is destroyed.
class ScopedAffinity {
 public:
  // Throws Access if the thread may run on none of them.
  explicit ScopedAffinity(const std::vector<int>& cpus);
  ScopedAffinity(const ScopedAffinity&) = delete;
  ScopedAffinity& operator=(const ScopedAffinity&) = delete;
  ~ScopedAffinity();

 private:
  cpu_set_t before_{};
  pid_t process_;
  pid_t thread_;
};

}  // namespace m1pmu
