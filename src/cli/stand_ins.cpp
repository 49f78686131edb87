#include "cli/stand_ins.h"

#include <fmt/format.h>

#include <mutex>
#include <set>

#include "base/console.h"

namespace m1pmu {

void announce_stand_ins(EventTable& table) {
  table.watch_stand_ins([](const GenericEvent& asked, const Event& taken) {
    static std::mutex mutex;
    static std::set<std::string> announced;
    const std::lock_guard lock(mutex);
    if (!announced.insert(asked.name).second) return;
    Console().note(fmt::format("Apple's nearest event to {} is {}{}{}", asked.name, taken.label(),
                               taken.description.empty() ? "" : ": ", taken.description));
  });
}

}  // namespace m1pmu
