#include "chip/uop_events.h"

namespace m1pmu {
namespace {

// Apple names none of these. They are from github.com/dougallj/applecpu, and in its readings they
// add up to SCHEDULE_UOP.
constexpr EventId kM1IssuedInteger = {0x53};
constexpr EventId kM1IssuedSimd = {0x54};
constexpr EventId kM1IssuedMemory = {0x55};

}  // namespace

std::string_view to_string(UopStage stage) {
  return stage == UopStage::Issued ? "issued" : "mapped";
}

std::vector<Event> UopEvents::list() const {
  std::vector<Event> events;
  for (const auto* event : {&retired, &integer, &memory, &simd}) {
    if (*event) events.push_back(**event);
  }
  return events;
}

UopEvents uop_events(const EventTable& table) {
  const std::optional<Event> retired = table.find("RETIRE_UOP");
  if (table.chip() == find_chip("m1")) {
    return {retired, table.at(kM1IssuedInteger), table.at(kM1IssuedMemory), table.at(kM1IssuedSimd),
            UopStage::Issued};
  }
  return {retired, table.find("MAP_INT_UOP"), table.find("MAP_LDST_UOP"),
          table.find("MAP_SIMD_UOP"), UopStage::Mapped};
}

}  // namespace m1pmu
