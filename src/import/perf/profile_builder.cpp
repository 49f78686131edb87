#include "import/perf/profile_builder.h"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>

#include "isa/instruction.h"
#include "snippet/functions/function_symbols.h"
#include "snippet/toolchain/elf.h"

namespace m1pmu {

ProfileBuilder::ProfileBuilder(ProfileEntry& profile, const EventTable& table,
                               ObjectFinder find_object)
    : profile_(profile), table_(table), find_object_(std::move(find_object)) {
  for (const SampledEvent& event : profile.events)
    moves_back_.push_back(event.timing == SampleTiming::Skids && has_known_cause(event, table));
}

std::uint32_t ProfileBuilder::object_named(std::string_view path) {
  if (const auto known = objects_.find(path); known != objects_.end()) return known->second;
  found_.push_back(find_object_(profile_.objects.emplace_back(
      ProfiledObject{path.empty() ? "[unknown]" : std::string(path)})));
  return objects_[std::string(path)] = found_.size() - 1;
}

std::uint32_t ProfileBuilder::function_starting(std::uint32_t object, std::uint64_t address,
                                                std::string_view name) {
  const auto [known, is_new] = functions_.try_emplace({object, address}, profile_.functions.size());
  if (is_new) {
    profile_.functions.push_back(
        {name.empty() ? fmt::format("{:#x}", address) : std::string(name), object, address});
  }
  return known->second;
}

// Finds a function in the file's own symbols. perf names only the functions that have samples, and
// correcting for skid can lead to others.
std::uint32_t ProfileBuilder::function_covering(std::uint32_t object, std::uint64_t address) {
  ProfiledBinary* file = found_[object].file.get();
  const ProfiledBinary::CodeSymbol* symbol = file ? file->symbol_covering(address) : nullptr;
  if (symbol == nullptr) return function_starting(object, address, "");
  const auto known = functions_.find({object, symbol->address});
  if (known != functions_.end()) return known->second;
  return function_starting(object, symbol->address, without_parameters(demangled(symbol->name)));
}

CodePlace ProfileBuilder::place_of(const SampleFrame& frame) {
  const std::uint32_t object = object_named(frame.object);
  const auto& [file, other_at_path] = found_[object];
  const std::uint64_t address = file ? file->address_of(frame.offset) : frame.offset;
  // Ignore perf's symbol if another file is now at the recorded path, since without a build id perf
  // reads its symbols from that file.
  if (other_at_path) return {function_starting(object, address, ""), address};
  return {function_starting(object, address - frame.symbol_offset, frame.symbol), address};
}

void ProfileBuilder::add(std::uint32_t event, std::uint64_t period,
                         std::span<const SampleFrame> frames) {
  if (period == 0) return;
  const CodePlace place = place_of(frames.front());
  const auto [known, is_new] = arrivals_.try_emplace(
      {std::uint64_t{event} << 32 | place.function, place.address}, profile_.arrivals.size());
  if (is_new) profile_.arrivals.push_back({place, event});
  Arrival& arrival = profile_.arrivals[known->second];
  ++arrival.samples;
  arrival.weight += period;

  // For code without frame pointers, the call chain is garbage. Cut it at the first address that is
  // in no mapping.
  std::span callers = frames.subspan(1);
  callers = {callers.begin(), std::ranges::find(callers, "", &SampleFrame::object)};
  if (moves_back_[event] && !callers.empty())
    caller_weights_[{known->second, place_of(callers.front())}] += period;
  if (profile_.events[event].name == profile_.events.front().name)
    add_to_call_tree(place.function, callers, period);
}

void ProfileBuilder::add_to_call_tree(std::uint32_t function, std::span<const SampleFrame> callers,
                                      std::uint64_t period) {
  if (profile_.calls.empty()) profile_.calls.emplace_back();
  std::uint32_t node = 0;
  const auto descend = [&](std::uint32_t callee) {
    const auto [known, is_new] = calls_.try_emplace({node, callee}, profile_.calls.size());
    if (is_new) profile_.calls.push_back({node, callee});
    node = known->second;
  };
  std::for_each(callers.rbegin(), callers.rend(),
                [&](const SampleFrame& caller) { descend(place_of(caller).function); });
  descend(function);
  profile_.calls[node].weight += period;
}

ProfiledCode ProfileBuilder::profiled_code() {
  ProfiledCode code{.function_at = [this](std::uint32_t object, std::uint64_t address) {
    return function_covering(object, address);
  }};
  for (const FoundObject& found : found_) {
    ObjectInstructions& object = code.objects.emplace_back();
    if (!found.file || found.file->machine() != EM_AARCH64) continue;
    for (const auto& [address, offset, bytes] : found.file->sections()) {
      if (offset % kInstructionBytes != 0) continue;
      object.sections.push_back({address,
                                 {reinterpret_cast<const std::uint32_t*>(bytes.data()),
                                  bytes.size() / kInstructionBytes}});
    }
    for (const ProfiledBinary::CodeSymbol& symbol : found.file->symbols())
      object.functions.push_back({symbol.address, symbol.bytes});
  }
  for (const auto& [key, weight] : caller_weights_)
    code.callers.push_back({key.first, key.second, weight});
  return code;
}

void ProfileBuilder::finish() {
  arrivals_ = Index();
  calls_ = Index();
  if (std::ranges::count(profile_.events, SampleTiming::Skids, &SampledEvent::timing) > 0)
    profile_.origins = find_origins(profile_, profiled_code(), table_);
}

}  // namespace m1pmu
