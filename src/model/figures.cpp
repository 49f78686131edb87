#include "model/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>
#include <variant>

#include "base/limits.h"
#include "base/text.h"
#include "model/consistency.h"
#include "model/ranges.h"

namespace m1pmu {
namespace {

constexpr std::size_t kMostStepsOnOneSide = 3;

// Each of these points to a field of a CoreConfig, and gives the values that the field can take.
template <typename Place>
struct Whole {
  Place* place;
  unsigned least;
  unsigned most;
};
template <typename Place>
Whole(Place*, unsigned, unsigned) -> Whole<Place>;
struct Size {
  std::uint64_t* place;
};
struct PowerOfTwo {
  unsigned* place;
  unsigned least;
  unsigned most;
};
using FigurePlace =
    std::variant<Whole<unsigned>, Whole<std::optional<unsigned>>, Size, PowerOfTwo, bool*, double*,
                 PipeMask*, std::optional<std::string>*, std::optional<std::vector<UopClass>>*,
                 std::optional<std::vector<Follower>>*>;

struct FigureKey {
  std::string_view subject;
  std::string_view key;
  FigurePlace place;
  std::string_view if_left_out;
};

// Every figure of a core but its pipes and costs.
std::vector<FigureKey> core_keys(CoreConfig& core) {
  const auto entries = [](unsigned& place, unsigned least = 1) {
    return Whole{&place, least, kMostEntries};
  };
  const auto wait = [](unsigned& place, unsigned least = 0) {
    return Whole{&place, least, kLongestWait};
  };
  std::vector<FigureKey> keys = {
      {"mapper", "width", Whole{&core.width, 1, 32}},
      {"mapper", "constants", Whole{&core.removed_constants, 1, 32}},
      {"reorder_buffer", "groups", entries(core.reorder_groups)},
      {"reorder_buffer", "group_uops", Whole{&core.group_uops, 1, 32}},
      {"registers", "renames", entries(core.renames, kMostEntriesAtOnce)},
      {"registers", "integer", entries(core.integer_registers, kMostEntriesAtOnce)},
      {"registers", "fp", entries(core.fp_registers, kMostEntriesAtOnce)},
      {"registers", "flags", entries(core.flag_registers)},
      {"queues", "load", entries(core.load_queue, kMostEntriesAtOnce)},
      {"queues", "store", entries(core.store_queue, kMostEntriesAtOnce)},
      {"schedulers", "integer", entries(core.integer_scheduler)},
      {"schedulers", "load_store", entries(core.load_store_scheduler)},
      {"schedulers", "load_store_dispatch", entries(core.load_store_dispatch, 0)},
      {"schedulers", "simd", entries(core.simd_scheduler)},
      {"schedulers", "integer_pipe", entries(core.integer_pipe_scheduler)},
      {"schedulers", "simd_pipe", entries(core.simd_pipe_scheduler)},
      {"branches", "return_stack", entries(core.return_stack)},
      {"branches", "target_buffer", entries(core.target_buffer)},
      {"branches", "history", entries(core.branch_history)},
      {"branches", "mispredict_penalty", wait(core.mispredict_penalty)},
      {"divider", "free_bits", Whole{&core.divider.free_bits, 0, 64}},
      {"divider", "bits_per_cycle", Whole{&core.divider.bits_per_cycle, 1, 64}},
      {"divider", "pipelined", &core.divider.pipelined},
      {"l2", "latency", wait(core.l2_latency, 1)},
      {"memory", "latency", wait(core.memory_latency, 1)},
      {"l2", "bytes_per_cycle", Whole{&core.l2_bytes_per_cycle, 1, 1024}},
      {"memory", "bytes_per_cycle", Whole{&core.memory_bytes_per_cycle, 1, 1024}},
      {"memory", "misses", Whole{&core.memory_misses, 1, 1024}},
      {"memory", "page_bytes", PowerOfTwo{&core.page_bytes, 4 * kKiB, 64 * kKiB}},
      {"dtlb", "miss_penalty", wait(core.dtlb_miss_penalty)},
      {"l2_tlb", "miss_penalty", wait(core.table_walk_penalty)},
      {"loads", "predicts_addresses", &core.predicts_load_addresses},
      {"loads", "predicts_values", &core.predicts_load_values},
      {"loads", "pointer_lead", Whole{&core.pointer_lead, 0, kLongestUop}},
      {"stores", "streams", &core.streams_stores},
      {"fetch", "run_on", &core.fetch_run_on},
      {"fetch", "taken_branches", Whole{&core.taken_branches, 1, 32}},
      {"fetch", "line_cycles", wait(core.fetch_line_cycles)},
      {"atomics", "failure_penalty", wait(core.failed_atomic_penalty)},
  };
  for (const auto& [name, cache] :
       {std::pair{"l1i", &core.l1i}, {"l1d", &core.l1d}, {"l2", &core.l2}}) {
    keys.push_back({name, "bytes", Size{&cache->bytes}});
    keys.push_back({name, "ways", Whole{&cache->ways, 1, 64}});
    keys.push_back({name, "line_bytes", PowerOfTwo{&cache->line_bytes, 16, 1024}});
  }
  for (const auto& [name, tlb] :
       {std::pair{"itlb", &core.itlb}, {"dtlb", &core.dtlb}, {"l2_tlb", &core.l2_tlb}}) {
    keys.push_back({name, "entries", entries(tlb->entries)});
    keys.push_back({name, "ways", Whole{&tlb->ways, 1, 1024}});
  }
  return keys;
}

std::vector<FigureKey> cost_keys(std::string_view subject, CostRow& row) {
  return {
      {subject, "pipes", &row.pipes},
      {subject, "latency", Whole{&row.latency, 0, kLongestUop}, "1"},
      {subject, "busy", Whole{&row.busy, 1, kLongestUop}, "1"},
      {subject, "accumulator_lead", Whole{&row.accumulator_lead, 0, kLongestUop}, "0"},
      {subject, "issues", Whole{&row.issues, 1, 8}, "1"},
      {subject, "uops", Whole{&row.uops, 0, 16}, "1"},
      {subject, "first", &row.first, "none"},
      {subject, "then", &row.then, "none"},
      {subject, "alone", Whole{&row.alone, 0, kLongestUop}, "0"},
      {subject, "interval", Whole{&row.interval, 0, kLongestUop}, "0"},
      {subject, "same_address_interval", Whole{&row.same_address_interval, 0, kLongestUop}, "0"},
      {subject, "fuses", &row.fuses, "none"},
  };
}

std::optional<std::uint64_t> parse_figure_size(std::string_view text) {
  for (const auto& [unit, bytes] : {std::pair{"KiB", kKiB}, {"MiB", kMiB}, {"", 1}}) {
    if (!text.ends_with(unit)) continue;
    const auto count = parse_unsigned(text.substr(0, text.size() - std::string_view(unit).size()));
    return count && *count <= kGiB ? std::optional(*count * bytes) : std::nullopt;
  }
  return std::nullopt;
}

// Stores a figure's value in its place, and returns its usual spelling.
class ValueReader {
 public:
  ValueReader(const Figure& figure, const std::string& file) : figure_(figure), file_(file) {}

  [[noreturn]] void refuse(std::string_view problem) const {
    refuse_figure(figure_, file_, problem);
  }
  [[noreturn]] void want(std::string_view what) const { refuse_value(figure_, file_, what); }

  template <typename Place>
  std::string operator()(Whole<Place> whole) const {
    const std::optional<std::uint64_t> value = parse_unsigned(figure_.value);
    if (!value || *value < whole.least || *value > whole.most) {
      want(fmt::format("a whole number from {} to {}", whole.least, whole.most));
    }
    *whole.place = *value;
    return std::to_string(*value);
  }

  std::string operator()(Size size) const {
    *size.place = parse_figure_size(figure_.value).value_or(0);
    if (*size.place < kKiB || *size.place > kLargestCache) want("a size from 1KiB to 256MiB");
    return size_text(*size.place);
  }

  std::string operator()(PowerOfTwo power) const {
    const std::uint64_t value = parse_figure_size(figure_.value).value_or(0);
    if (!std::has_single_bit(value) || value < power.least || value > power.most) {
      want(fmt::format("a power of two from {} to {}", size_text(power.least),
                       size_text(power.most)));
    }
    *power.place = value;
    return size_text(value);
  }

  std::string operator()(bool* place) const {
    if (figure_.value != "yes" && figure_.value != "no") want("yes or no");
    *place = figure_.value == "yes";
    return figure_.value;
  }

  std::string operator()(double* share) const {
    *share = parse_real(figure_.value).value_or(-1);
    if (*share < 0 || *share > 1) want("a fraction from 0 to 1");
    return fmt::format("{}", *share);
  }

  std::string operator()(PipeMask* pipes) const {
    *pipes = parse_pipes(figure_.value).value_or(0);
    if (*pipes == 0) {
      want(fmt::format("pipes of one unit, within i1-{}, m1-{} or v1-{}, such as i1-3,5",
                       most_pipes(IssueUnit::Integer), most_pipes(IssueUnit::LoadStore),
                       most_pipes(IssueUnit::Simd)));
    }
    return pipes_text(*pipes);
  }

  std::string operator()(std::optional<std::string>* group) const {
    *group = figure_.value;
    return figure_.value;
  }

  std::string operator()(std::optional<std::vector<Follower>>* place) const {
    *place = parse_followers(figure_.value);
    if (!*place) {
      want(
          "none, or classes of instruction with commas between them. Each may end in /reads or "
          "/any");
    }
    return to_string(**place);
  }

  std::string operator()(std::optional<std::vector<UopClass>>* place) const {
    std::vector<UopClass>& steps = place->emplace();
    if (figure_.value == "none") return figure_.value;
    for (const std::string_view word : split(figure_.value, ',')) {
      const std::optional<Selector> selector = parse_selector(word);
      if (!selector) want("none, or classes of instruction with commas between them");
      if (selector->traits != 0 || steps.size() == kMostStepsOnOneSide) {
        want(fmt::format("at most {} classes, with no traits", kMostStepsOnOneSide));
      }
      steps.push_back(selector->uop_class);
    }
    return figure_.value;
  }

 private:
  const Figure& figure_;
  const std::string& file_;
};

class ConfigBuilder {
 public:
  explicit ConfigBuilder(const std::string& file) : file_(file), core_keys_(core_keys(core)) {}

  // Returns the value in its usual spelling.
  std::string add(const Figure& figure) {
    const ValueReader reader(figure, file_);
    if (figure.subject == kPipesSubject) return reader(&add_group(figure.key, reader).pipes);
    const std::optional<Selector> selector = parse_selector(figure.subject);
    const std::vector<FigureKey> costs =
        selector ? cost_keys(figure.subject, core.costs.rows[*selector]) : std::vector<FigureKey>();
    std::vector<std::string> keys;
    for (const FigureKey& known : selector ? costs : core_keys_) {
      if (known.subject != figure.subject) continue;
      if (known.key == figure.key) return std::visit(reader, known.place);
      keys.emplace_back(known.key);
    }
    if (keys.empty()) refuse_subject(figure.subject, reader);
    reader.refuse(fmt::format("{} has no figure {}. It has {}", figure.subject, quote(figure.key),
                              fmt::join(keys, ", ")));
  }

  [[nodiscard]] const std::vector<FigureKey>& keys() const { return core_keys_; }

  CoreConfig core;

 private:
  PipeGroup& add_group(const std::string& name, const ValueReader& reader) {
    const bool plain = !name.empty() && std::ranges::all_of(name, [](char letter) {
      return letter == '_' || (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
    });
    if (!plain || name == kNoPipes) {
      reader.refuse(fmt::format("{} cannot name a group of pipes; use small letters, digits and _",
                                quote(name)));
    }
    if (core.costs.groups.size() == kMostPipeGroups) {
      reader.refuse(fmt::format("a core can have at most {} groups of pipes", kMostPipeGroups));
    }
    return core.costs.groups.emplace_back(PipeGroup{name});
  }

  [[noreturn]] void refuse_subject(const std::string& subject, const ValueReader& reader) const {
    const std::string_view first = split(subject, ':').front();
    if (parse_selector(first)) {
      reader.refuse(fmt::format("{} has an unknown trait. The traits are {}", quote(subject),
                                fmt::join(trait_names(), ", ")));
    }
    std::set<std::string> known = {std::string(kPipesSubject)};
    for (const FigureKey& key : core_keys_) known.emplace(key.subject);
    for (std::size_t index = 0; index < kUopClassCount; ++index) {
      known.emplace(name_of(static_cast<UopClass>(index)));
    }
    reader.refuse(
        fmt::format("{} is no part of a core and no class of instruction.{} `m1pmu export --format "
                    "model` shows them all",
                    quote(subject), did_you_mean(first, {known.begin(), known.end()})));
  }

  const std::string& file_;
  std::vector<FigureKey> core_keys_;
};

}  // namespace

CoreConfig config_of(const CoreModel& model) {
  ConfigBuilder builder(model.file);
  for (const Figure& figure : model.figures) builder.add(figure);
  for (const FigureKey& key : builder.keys()) needed_figure(model, key.subject, key.key);
  check_consistency(model, builder.core);
  return std::move(builder.core);
}

Figure respelt(Figure figure, const std::string& file) {
  figure.value = ConfigBuilder(file).add(figure);
  if (const auto selector = parse_selector(figure.subject)) figure.subject = to_string(*selector);
  return figure;
}

const Figure* deciding_figure(const CoreModel& model, std::string_view subject,
                              std::string_view key) {
  const std::optional<Selector> wanted = parse_selector(subject);
  if (!wanted) return model.find(subject, key);
  const Figure* best = nullptr;
  Selector best_selector;
  for (const Figure& figure : model.figures) {
    if (figure.key != key || !figure.subject.starts_with(name_of(wanted->uop_class))) continue;
    const std::optional<Selector> selector = parse_selector(figure.subject);
    if (selector && selector->matches(*wanted) && (best == nullptr || best_selector < *selector)) {
      best = &figure;
      best_selector = *selector;
    }
  }
  return best;
}

std::string default_value(std::string_view subject, std::string_view key) {
  CostRow row;
  if (!parse_selector(subject)) return "";
  for (const FigureKey& known : cost_keys(subject, row)) {
    if (known.key == key) return std::string(known.if_left_out);
  }
  return "";
}

std::string size_text(std::uint64_t bytes) {
  if (bytes % kMiB == 0) return fmt::format("{}MiB", bytes / kMiB);
  return bytes % kKiB == 0 ? fmt::format("{}KiB", bytes / kKiB) : std::to_string(bytes);
}

}  // namespace m1pmu
