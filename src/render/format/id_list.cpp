#include "render/format/id_list.h"

namespace m1pmu {

std::string id_list(const std::vector<EventId>& ids) {
  std::string text;
  for (const EventId id : ids) text += (text.empty() ? "" : " ") + to_string(id);
  return text;
}

std::string labelled_ids(const std::vector<EventId>& ids, const EventTable& table) {
  std::string text;
  for (const EventId id : ids) {
    text += (text.empty() ? "" : ", ") + to_string(id);
    if (const std::string name = table.at(id).marked_name(); !name.empty()) text += " " + name;
  }
  return text;
}

std::string wrapped_ids(const std::vector<EventId>& ids) {
  constexpr std::size_t kIdsInLine = 16;
  std::string text;
  for (std::size_t index = 0; index < ids.size(); ++index) {
    text += (index % kIdsInLine == 0 ? "  " : " ") + to_string(ids[index]);
    if ((index + 1) % kIdsInLine == 0 || index + 1 == ids.size()) text += "\n";
  }
  return text;
}

}  // namespace m1pmu
