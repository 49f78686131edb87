#include "backend/inputs.h"

#include <algorithm>
#include <cstring>
#include <string_view>

namespace m1pmu {
namespace {

constexpr std::uint64_t kRestoredChunkBytes = 4 * kKiB;

}  // namespace

Inputs::Inputs(const Workload& workload, std::uint64_t seed)
    : workload_(workload), seed_(seed), random_(seed) {}

void Inputs::add(std::span<std::byte> mapping, const DataSegment* contents, bool is_argument) {
  const std::uint64_t chunks = round_up(mapping.size(), kRestoredChunkBytes) / kRestoredChunkBytes;
  areas_.push_back({mapping, contents, is_argument, std::vector<bool>(chunks)});
}

void Inputs::add_region(std::span<std::byte> mapping, Pages pages) {
  const MemoryPlan& memory = workload_.memory;
  if (pages == Pages::Written || memory.fill != MemoryFill::Zero)
    memory.write(mapping, seed_ + regions_);
  ++regions_;
  if (!workload_.calls_function && !workload_.has_assumed_memory) return;
  DataSegment& contents = region_contents_.emplace_back();
  if (memory.fill == MemoryFill::Chain) {
    contents.start.assign(reinterpret_cast<const char*>(mapping.data()), mapping.size());
  }
  add(mapping, memory.fill == MemoryFill::Random ? nullptr : &contents, true);
}

void Inputs::add_segment(std::span<std::byte> mapping, const DataSegment& segment) {
  segment.write(mapping);
  if (segment.writable) add(mapping, &segment, segment.base >= layout::kMemory);
}

void Inputs::generate(const Area& area, std::uint64_t offset, std::span<std::byte> chunk) const {
  if (area.contents != nullptr) return area.contents->write(chunk, offset);
  const std::uint64_t number = &area - areas_.data();
  Random random(Random(Random(seed_ + number).next() + data_.value_or(0)).next() ^ offset);
  for (std::size_t at = 0; at + sizeof seed_ <= chunk.size(); at += sizeof seed_) {
    const std::uint64_t value = random.next();
    std::memcpy(&chunk[at], &value, sizeof value);
  }
}

// Restores the changed chunks. A new set of random bytes is written everywhere, since it is not
// known which bytes the code reads. Chunks are written from the end backwards, so that the caches
// end up holding the start of each area.
void Inputs::restore(std::uint64_t data) {
  const bool is_new = std::exchange(data_, data) != data;
  // Each set of data may change other chunks. But comparing a large, untouched area before every
  // call would flush the caches, so chunks far past the last known change are compared only now and
  // then.
  constexpr std::size_t kNearChunks = 64;
  const bool looks_everywhere = !is_new || data < 16 || data % 64 == 0;
  std::size_t chunks = 0;
  for (const Area& area : areas_) chunks = std::max(chunks, area.changed.size());
  std::array<std::byte, kRestoredChunkBytes> wanted;
  for (std::size_t index = chunks; index-- > 0;) {
    for (Area& area : areas_) {
      if (index >= area.changed.size()) continue;
      const std::uint64_t offset = index * kRestoredChunkBytes;
      const std::span chunk =
          area.mapping.subspan(offset, std::min(kRestoredChunkBytes, area.mapping.size() - offset));
      const bool renewed = is_new && area.contents == nullptr;
      const bool is_looked_at = looks_everywhere || index < area.changed_end + kNearChunks;
      if (has_unknown_changes_ && is_looked_at && !renewed && !area.changed[index]) {
        generate(area, offset, std::span(wanted).first(chunk.size()));
        area.changed[index] = std::memcmp(wanted.data(), chunk.data(), chunk.size()) != 0;
        if (area.changed[index]) area.changed_end = std::max(area.changed_end, index + 1);
      }
      if (renewed || area.changed[index]) generate(area, offset, chunk);
    }
  }
  // Any changes to the old random bytes were overwritten without being found.
  if (is_new) known_on_ = {};
  has_unknown_changes_ = false;
}

void Inputs::before_run(const RunRequest& request, Mailbox& mailbox) {
  mailbox.start_run(workload_.memory, random_);
  const CallRequest& call = request.call;
  mailbox.call = {call.skips_setup ? 1U : 0U, call.skips_body ? 1U : 0U};
  if (request.variant > Variant::Fake) return;
  if (call.restores) restore(*call.restores);
  // A whole run from the same input changes the same chunks as it did before, so no new search is
  // needed.
  const bool repeatable = call.restores && !call.skips_setup && !call.skips_body;
  std::optional<std::uint64_t>& known_on = known_on_.at(static_cast<std::size_t>(request.variant));
  has_unknown_changes_ |= !repeatable || known_on != call.restores;
  if (repeatable) known_on = call.restores;
}

CallOutcome Inputs::after_run(const RunRequest& request, const Mailbox& mailbox) const {
  CallOutcome outcome{mailbox.call.x0, mailbox.call.d0};
  for (const Area& area : areas_) {
    if (!request.call.digests_arguments || !area.is_argument) continue;
    const std::string_view bytes(reinterpret_cast<const char*>(area.mapping.data()),
                                 area.mapping.size());
    outcome.arguments_digest =
        Random(outcome.arguments_digest).next() ^ std::hash<std::string_view>()(bytes);
  }
  return outcome;
}

}  // namespace m1pmu
