#include "render/annotation/annotation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "base/text.h"
#include "model/pipes.h"
#include "render/annotation/listing.h"
#include "render/format/per_element.h"
#include "render/format/table.h"

namespace m1pmu {
namespace {

struct LimitWords {
  std::string_view name;
  std::string_view advice;
};

const LimitWords& words_for(CoreLimit limit) {
  static constexpr std::array<LimitWords, kCoreLimitNames.size()> kWords = {{
      {"the integer pipes", "Run fewer uops on the busiest of them, or move that work to SIMD."},
      {"the load pipes", "Load less: keep values in registers, or load 16 bytes at a time."},
      {"the store pipes", "Store less: keep values in registers, or store 16 bytes at a time."},
      {"the SIMD pipes",
       "Run fewer uops on the busiest of them: fill every lane, or use narrower elements."},
      {"a chain of dependent instructions",
       "Shorten the chain, or run several side by side, as with more accumulators."},
      {"the core's width", "Run fewer instructions: vectorise, or unroll to share the loop's own."},
      {"the front end",
       "Take fewer branches, by unrolling or inlining; if L1I misses, shrink the code."},
      {"mispredicts", "Replace the branch by a conditional select, or make its data regular."},
      {"memory", "Touch fewer lines and pages: pack the data, work in blocks, or prefetch."},
  }};
  return kWords.at(static_cast<std::size_t>(limit));
}

std::string names_of(const std::vector<CoreLimit>& limits) {
  return join_names(
      each_of(limits, [](CoreLimit each) { return std::string(words_for(each).name); }));
}

std::string place_of(const AnnotatedInstruction& instruction) {
  return instruction.line
             ? fmt::format("{}:{}", printable(instruction.file), *instruction.line)
             : fmt::format("{}+{:#x}", printable(instruction.symbol), instruction.offset);
}

// `elements` are those of --per, or 0.
std::string cycles_text(double cycles, std::uint64_t elements) {
  const std::string text = format_rate(cycles) + " cycles a repetition";
  return elements == 0
             ? text
             : fmt::format("{} ({} per element)", text,
                           shown_figure(cycles / static_cast<double>(elements), elements));
}

std::string prediction_text(const Diagnosis& diagnosis, std::uint64_t elements) {
  const Annotation& annotation = *diagnosis.annotation;
  const std::string predicted =
      fmt::format("{}, by the model of {}", cycles_text(annotation.cycles, elements),
                  printable(annotation.model));
  if (!diagnosis.measured_cycles) return fmt::format("  Predicted: {}.\n", predicted);
  return fmt::format(
      "  Measured: {}.\n  Predicted: {}.\n  All that follows is simulated, not measured.\n",
      cycles_text(*diagnosis.measured_cycles, elements), predicted);
}

std::string pressure_text(const Annotation& annotation) {
  constexpr std::array kUnits = {"integer", "load and store", "SIMD"};
  Table table({{"pipes"}, {"unit"}, {"cycles of each", Align::Right}, {"busy", Align::Right}});
  for (const PipePressure& each : annotation.pressure) {
    const std::optional<PipeMask> pipes = parse_pipes(each.pipes);
    const double busy = annotation.cycles > 0 ? each.cycles / annotation.cycles : 0;
    if (busy < 0.005) continue;
    table.add({each.pipes, pipes ? kUnits.at(static_cast<std::size_t>(unit_of(*pipes))) : "",
               format_rate(each.cycles), share_text(busy)});
  }
  return table.empty() ? "" : table.text(4);
}

// The chain of the hottest loop, and of any other with a large share of the critical path.
std::string chains_text(const Annotation& annotation) {
  constexpr double kLargeShare = 0.2;
  constexpr std::size_t kMostNamed = 8;
  const std::vector<double> shares = own_shares(annotation);
  std::string text;
  for (const std::size_t index : hottest_loops(annotation)) {
    const AnnotatedLoop& loop = annotation.loops[index];
    if (!loop.chain_cycles || (!text.empty() && shares[index] < kLargeShare)) continue;
    const std::vector<std::string> links = each_of(loop.chain, [&](std::size_t link) {
      const AnnotatedInstruction& each = annotation.instructions[link];
      return fmt::format("{} at +{:#x}", printable(each.text.substr(0, each.text.find(' '))),
                         each.offset);
    });
    text +=
        links.empty()
            ? fmt::format("  Loop {} carries no chain from turn to turn.\n", index + 1)
            : fmt::format("  Loop {} carries a chain of {} cycles a turn, through {}.\n", index + 1,
                          format_rate(*loop.chain_cycles), first_few(links, kMostNamed));
  }
  return text;
}

std::string lifts_text(const Diagnosis& diagnosis) {
  Table table({{"without the limit of"}, {"cycles", Align::Right}, {"saves", Align::Right}});
  for (const Lift& lift : diagnosis.lifts) {
    const double saved = 1 - lift.cycles / diagnosis.annotation->cycles;
    if (saved >= 0.01)
      table.add({names_of(lift.limits), format_rate(lift.cycles), share_text(saved)});
  }
  return table.empty() ? "" : table.text(4);
}

std::string culprit_text(const Annotation& annotation, const AlikeInstructions& culprit,
                         std::uint64_t elements) {
  const AnnotatedInstruction& instruction = annotation.instructions[culprit.largest];
  const std::size_t more = culprit.members.size() - 1;
  const std::string name =
      fmt::format("'{}' at {}{}", printable(instruction.text), place_of(instruction),
                  more > 0 ? fmt::format(" and {} more like it", more) : "");
  if (instruction.cycles_if_hit)
    return fmt::format("  If {} always hit, it would take {}.\n", name,
                       cycles_text(*instruction.cycles_if_hit, elements));
  return fmt::format("  {} {} {} of the critical path.\n", name, more > 0 ? "have" : "has",
                     share_text(culprit.share));
}

std::string widest_loop_text(const Annotation& annotation) {
  const std::vector<std::size_t> loops = hottest_loops(annotation);
  if (loops.empty()) return {};
  double uops = 0;
  double share = 0;
  for (const AnnotatedInstruction& each : annotation.instructions) {
    if (each.loop != loops.front()) continue;
    uops += each.uops * each.runs;
    share += each.critical;
  }
  return fmt::format(
      "  Every uop counts alike. Loop {} has {} a turn, and {} of the critical path.\n",
      loops.front() + 1, format_rate(uops / annotation.loops[loops.front()].turns),
      share_text(share));
}

std::string_view advice_for(CoreLimit limit, const Diagnosis& diagnosis) {
  const bool is_no_branch =
      diagnosis.culprit &&
      diagnosis.annotation->instructions[diagnosis.culprit->largest].mispredicts() == 0;
  return limit == CoreLimit::Mispredicts && limit == diagnosis.limits.front() && is_no_branch
             ? "It flushes the pipeline: avoid an atomic that fails, or a load that runs ahead of "
               "a store to its address."
             : words_for(limit).advice;
}

std::string limit_text(const Diagnosis& diagnosis, std::uint64_t elements) {
  const Annotation& annotation = *diagnosis.annotation;
  if (!diagnosis.is_explained) {
    return fmt::format(
        "  The model does not explain this code: its cycles and the measured ones differ by over "
        "{}. "
        "So no limit is named.\n  --topdown finds one from the chip's own counts.\n",
        share_text(kLargestModelError));
  }
  if (diagnosis.limits.empty())
    return fmt::format("  No limit is named, since lifting any or all of them saves under {}.\n",
                       share_text(kSmallestGain));
  const bool is_tie = diagnosis.limits.size() > 1;
  std::string text = fmt::format("  Limited by {}{}.\n  Without {} it would take {}.\n",
                                 is_tie ? "a tie of " : "", names_of(diagnosis.limits),
                                 !is_tie                        ? "that limit"
                                 : diagnosis.gain_only_together ? "all of these"
                                                                : "any one of these",
                                 cycles_text(diagnosis.lifted_cycles.value(), elements));
  text += diagnosis.culprit ? culprit_text(annotation, *diagnosis.culprit, elements)
                            : widest_loop_text(annotation);
  for (const CoreLimit limit : diagnosis.limits)
    text += fmt::format("  {}\n", advice_for(limit, diagnosis));
  return text;
}

Row limit_fields(std::optional<CoreLimit> limit) {
  const std::optional<ExecutionUnit> unit = limit ? unit_of(*limit) : std::nullopt;
  if (unit) return {{"limit", "pipes"}, {"unit", name_of(*unit)}};
  return {{"limit", limit ? Cell(to_string(*limit)) : Cell()}, {"unit", Cell()}};
}

Cell limit_cells(std::span<const CoreLimit> limits) { return each_of(limits, limit_fields); }

Row annotated_row(const AnnotatedInstruction& each) {
  Row events;
  for (const auto& [name, count] : each.events) events.push_back({name, count});
  return Row{{"text", each.text},         {"file", text_or_none(each.file)},
             {"line", each.line},         {"symbol", each.symbol},
             {"offset", each.offset},     {"loop", each.loop},
             {"runs", each.runs},         {"uops", each.uops},
             {"pipes", each.pipes},       {"latency", each.latency},
             {"critical", each.critical}, {"events", std::move(events)}} +
         only_if(each.cycles_if_hit.has_value(), {{"cycles_if_hit", each.cycles_if_hit}}) +
         table_only({{"mispredicts", each.mispredicts()},
                     {"l1d_misses", each.l1d_misses()},
                     {"tlb_misses", each.tlb_misses()},
                     {"l1i_misses", each.l1i_misses()}});
}

}  // namespace

std::string annotation_text(const Diagnosis& diagnosis, const Entry& entry) {
  const Annotation& annotation = *diagnosis.annotation;
  constexpr double kLargeHarnessShare = 0.1;
  const Measurement& measurement = entry.measurements.front();
  std::string verdict = limit_text(diagnosis, measurement.elements);
  // With --latency, the harness's barriers have already been subtracted from the cycles.
  if (annotation.harness_share >= kLargeHarnessShare &&
      measurement.spacing != CallSpacing::Fenced) {
    verdict += fmt::format(
        "  The shares leave out the harness's own instructions, such as the call, which have {} of "
        "the path.\n",
        share_text(annotation.harness_share));
  }
  std::vector<std::string> parts = {prediction_text(diagnosis, measurement.elements),
                                    listing_text(annotation),
                                    source_lines_text(annotation, entry),
                                    pressure_text(annotation),
                                    chains_text(annotation),
                                    lifts_text(diagnosis),
                                    verdict};
  std::erase(parts, std::string());
  return fmt::to_string(fmt::join(parts, "\n"));
}

Row annotation_row(const Diagnosis& diagnosis) {
  const Annotation& annotation = *diagnosis.annotation;
  const std::span limits = diagnosis.limits;
  const auto lift = [](const Lift& each) {
    return Row{{"limits", limit_cells(each.limits)}, {"cycles", each.cycles}};
  };
  const auto pressure = [](const PipePressure& each) {
    return Row{{"pipes", each.pipes}, {"cycles", each.cycles}};
  };
  const auto loop = [](const AnnotatedLoop& each) {
    return Row{{"parent", each.parent},
               {"turns", each.turns},
               {"chain_cycles", each.chain_cycles},
               {"chain", each.chain}};
  };
  return Row{{"model", annotation.model},
             {"predicted_cycles", annotation.cycles},
             {"measured_cycles", diagnosis.measured_cycles},
             {"explained", diagnosis.is_explained}} +
         limit_fields(limits.empty() ? std::nullopt : std::optional(limits.front())) +
         Row{{"tie", limit_cells(limits.size() > 1 ? limits : limits.first(0))},
             {"lifted_cycles", diagnosis.lifted_cycles},
             {"culprit", diagnosis.culprit ? Cell(diagnosis.culprit->largest) : Cell()},
             {"lifts", each_of(diagnosis.lifts, lift)},
             {"pressure", each_of(annotation.pressure, pressure)},
             {"loops", each_of(annotation.loops, loop)},
             {"harness_share", annotation.harness_share},
             {"instructions", Cell::lines(each_of(annotation.instructions, annotated_row))}};
}

}  // namespace m1pmu
