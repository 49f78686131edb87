#include "render/listings/checkup.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace m1pmu {
namespace {

std::string check_status_name(CheckStatus status) {
  switch (status) {
    case CheckStatus::Ok:
      return "ok";
    case CheckStatus::Warning:
      return "warning";
    case CheckStatus::Failed:
      return "failed";
    case CheckStatus::Skipped:
      break;
  }
  return "skipped";
}

std::optional<std::string> midr_text(const CpuFacts& cpu) {
  if (!cpu.midr) return std::nullopt;
  return fmt::format("{:#x}", *cpu.midr);
}

Row check_row(const Check& check) {
  return {{"name", check.name},
          {"status", check_status_name(check.status)},
          {"seen", check.seen},
          {"remedy", text_or_none(check.remedy)}};
}

Row checkup_document(const Checkup& checkup) {
  const auto cpu_row = [](const CpuFacts& cpu) {
    return Row{{"cpu", cpu.number},
               {"online", cpu.online},
               {"midr", midr_text(cpu)},
               {"core", cpu.core},
               {"cluster", cpu.cluster}};
  };
  const auto core_row = [](const CoreCheckup& core) {
    return Row{{"core", core.core},
               {"cpu", core.cpu},
               {"checks", Cell::lines(each_of(core.checks, check_row))}};
  };
  return {{"version", M1PMU_VERSION},
          {"ok", checkup.count(CheckStatus::Failed) == 0},
          {"machine", Row{{"chip", checkup.chip},
                          {"model", checkup.model},
                          {"kernel", checkup.kernel},
                          {"distribution", checkup.distribution},
                          {"page_size", checkup.page_size},
                          {"cpus", each_of(checkup.cpus, cpu_row)}}},
          {"checks", Cell::lines(each_of(checkup.checks, check_row))},
          {"cores", Cell::lines(each_of(checkup.cores, core_row))}};
}

// Adjacent CPUs of one kind share a row.
std::string cpus_text(const std::vector<CpuFacts>& cpus) {
  const auto cells = [](const CpuFacts& cpu) {
    return std::vector<std::string>{
        cpu.core.value_or("unknown"), midr_text(cpu).value_or("unknown"),
        cpu.cluster ? std::to_string(*cpu.cluster) : "unknown", cpu.online ? "" : "offline"};
  };
  Table table({{"cpu"}, {"core"}, {"midr"}, {"cluster"}, {""}});
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    std::vector<std::string> row = cells(cpus[first]);
    while (last + 1 < cpus.size() && cells(cpus[last + 1]) == row) ++last;
    std::string numbers = std::to_string(cpus[first].number);
    if (last > first) numbers += fmt::format("-{}", cpus[last].number);
    row.insert(row.begin(), numbers);
    table.add(row);
  }
  return table.text(2);
}

// Breaks lines between words, but never inside a `command`, which must be fit to paste.
std::string wrap_advice(std::string_view text, std::size_t indent) {
  constexpr std::size_t kWidth = 100;
  std::vector<std::string> pieces;
  for (const std::string_view word : split_words(text)) {
    if (pieces.empty() || std::count(pieces.back().begin(), pieces.back().end(), '`') % 2 == 0) {
      pieces.emplace_back(word);
    } else {
      pieces.back().append(" ").append(word);
    }
  }
  std::string wrapped;
  std::size_t column = indent;
  for (const std::string& piece : pieces) {
    if (column > indent) {
      const bool fits = column + 1 + piece.size() <= kWidth;
      wrapped += fits ? " " : "\n" + std::string(indent, ' ');
      column = fits ? column + 1 : indent;
    }
    wrapped += piece;
    column += piece.size();
  }
  return wrapped;
}

std::string checks_text(const std::vector<Check>& checks) {
  std::string text;
  for (const Check& check : checks) {
    const std::string status = check_status_name(check.status);
    const std::string head =
        fmt::format("  {:<8} {:<17} ",
                    check.status == CheckStatus::Failed ? to_upper(status) : status, check.name);
    const std::string what = check.remedy.empty() ? check.seen : check.seen + ". " + check.remedy;
    text += head + wrap_advice(printable(what), head.size()) + "\n";
  }
  return text;
}

std::string checkup_text(const Checkup& checkup) {
  std::string text = printable(
      fmt::format("m1pmu {}; machine {}; kernel {} with {} pages; distribution {}", M1PMU_VERSION,
                  checkup.model.value_or("unknown"), checkup.kernel.value_or("unknown"),
                  format_bytes(static_cast<double>(checkup.page_size)),
                  checkup.distribution.value_or("unknown")));
  text += "\n" + cpus_text(checkup.cpus) + "\nThis machine\n" + checks_text(checkup.checks);
  for (const CoreCheckup& core : checkup.cores) {
    text += fmt::format("\nSelf-tests of {}, on CPU {}\n{}", printable(core.core), core.cpu,
                        checks_text(core.checks));
  }
  return text + fmt::format("\n{} passed, {} failed, {}, {} skipped\n",
                            checkup.count(CheckStatus::Ok), checkup.count(CheckStatus::Failed),
                            count_of(checkup.count(CheckStatus::Warning), "warning"),
                            checkup.count(CheckStatus::Skipped));
}

}  // namespace

std::string render_checkup(const Checkup& checkup, Format format) {
  if (format == Format::Text) return checkup_text(checkup);
  return data_text(checkup_document(checkup), format, "core,cpu,name,status,seen,remedy");
}

}  // namespace m1pmu
