#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <future>
#include <thread>
#include <vector>

namespace m1pmu {

// Runs numbered tasks on several threads, and hands out their results in order. With one thread or
// one task, each runs on the caller's thread when its result is asked for.
template <typename Result>
class OrderedTasks {
 public:
  OrderedTasks(std::size_t count, std::size_t threads, std::function<Result(std::size_t)> task)
      : task_(std::move(task)) {
    if (count < 2 || threads < 2) return;
    for (std::size_t index = 0; index < count; ++index) {
      tasks_.emplace_back([this, index] { return task_(index); });
      results_.push_back(tasks_.back().get_future());
    }
    while (workers_.size() < std::min(count, threads)) {
      workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
    }
  }
  // Waits for the tasks that are under way, and starts no more.
  ~OrderedTasks() {
    for (std::jthread& worker : workers_) worker.request_stop();
  }

  // Waits for the next task's result. Throws what the task threw.
  Result next() { return workers_.empty() ? task_(taken_++) : results_[taken_++].get(); }

 private:
  void work(const std::stop_token& stop) {
    for (std::size_t index; !stop.stop_requested() && (index = started_++) < tasks_.size();) {
      tasks_[index]();
    }
  }

  std::function<Result(std::size_t)> task_;
  std::vector<std::packaged_task<Result()>> tasks_;
  std::vector<std::future<Result>> results_;
  std::atomic<std::size_t> started_ = 0;
  std::size_t taken_ = 0;
  // Declared last, so that they are joined before the members that they use are destroyed.
  std::vector<std::jthread> workers_;
};

}  // namespace m1pmu
