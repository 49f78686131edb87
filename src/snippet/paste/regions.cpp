#include "snippet/paste/regions.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "isa/syntax.h"

namespace m1pmu {
namespace {

// There is a limit because each region's snippet has as many lines as the whole file.
constexpr std::size_t kMostRegions = 256;

struct RegionMarker {
  bool begins;
  std::string name;
  std::size_t first;  // the indexes of its first and last lines
  std::size_t last;
};

struct MarkedRegion {
  std::string name;
  std::size_t begin;  // the lines of its markers
  std::optional<std::size_t> end;
};

Statement statement_on(std::string_view line) {
  return parse_statement(split_statements(CommentScanner().divide(line).code).front());
}

// Recognises OSACA's marker: `mov x1, #111` to begin or `#222` to end, and then the bytes of a nop,
// on one line or several.
std::optional<RegionMarker> byte_marker_at(const std::vector<std::string_view>& lines,
                                           std::size_t first) {
  if (lines[first].find("111") == std::string_view::npos &&
      lines[first].find("222") == std::string_view::npos) {
    return std::nullopt;
  }
  const Statement move = statement_on(lines[first]);
  if (move.mnemonic != "mov" || move.operands.size() != 2 || move.operands[0] != "x1") return {};
  const std::string value = move.operands[1].substr(move.operands[1].starts_with('#') ? 1 : 0);
  if (value != "111" && value != "222") return std::nullopt;
  const std::vector<std::uint64_t> wanted = {213, 3, 32, 31};
  std::vector<std::uint64_t> bytes;
  for (std::size_t last = first + 1; last < lines.size() && bytes.size() < wanted.size(); ++last) {
    const Statement data = statement_on(lines[last]);
    if (data.mnemonic != ".byte") break;
    for (const std::string& byte : data.operands) bytes.push_back(parse_unsigned(byte).value_or(0));
    if (bytes == wanted) return RegionMarker{value == "111", "", first, last};
  }
  return std::nullopt;
}

std::vector<RegionMarker> find_region_markers(const std::vector<std::string_view>& lines) {
  CommentScanner scanner;
  std::vector<RegionMarker> markers;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string_view comment = scanner.divide(lines[index]).remark;
    const std::string word = to_upper(comment.substr(0, comment.find_first_of(" \t")));
    const bool begins = word == "LLVM-MCA-BEGIN" || word == "OSACA-BEGIN";
    if (begins || word == "LLVM-MCA-END" || word == "OSACA-END") {
      markers.push_back({begins, std::string(trim(comment.substr(word.size()))), index, index});
    } else if (const std::optional<RegionMarker> marker = byte_marker_at(lines, index)) {
      markers.push_back(*marker);
    }
  }
  return markers;
}

// Pairs up the markers. As in llvm-mca, regions may nest and overlap, and an end without a name
// closes the latest open region.
std::vector<MarkedRegion> match_markers(const std::vector<RegionMarker>& markers,
                                        const std::string& file) {
  std::vector<MarkedRegion> regions;
  for (const RegionMarker& marker : markers) {
    const int line = static_cast<int>(marker.first) + 1;
    if (marker.begins && regions.size() == kMostRegions) {
      throw Error(ErrorKind::Limit,
                  fmt::format("a file has {} regions at most; divide it", kMostRegions), file,
                  line);
    }
    if (marker.begins) {
      regions.push_back({marker.name, marker.first});
      continue;
    }
    const auto open = std::find_if(regions.rbegin(), regions.rend(), [&](const MarkedRegion& each) {
      return !each.end && (marker.name.empty() || marker.name == each.name);
    });
    if (open == regions.rend()) {
      throw Error(ErrorKind::Syntax,
                  "this ends a region that has not begun; add the marker that begins it, with the "
                  "same name",
                  file, line);
    }
    open->end = marker.first;
  }
  return regions;
}

// Marks the lines that every region needs: directives, set-up and support code, annotations, macros
// and symbols. Returns nothing if the file is a pair.
std::optional<std::vector<bool>> shared_lines(const std::vector<std::string_view>& lines) {
  CommentScanner scanner;
  std::vector<bool> shared(lines.size());
  bool in_body = true;
  bool in_macro = false;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string comment = to_lower(scanner.divide(lines[index]).remark);
    const std::string directive = directive_on(lines[index]);
    if (directive == "fake" || directive == "both") return std::nullopt;
    in_body = starts_body(lines[index]).value_or(in_body);
    const Statement statement = statement_on(lines[index]);
    const std::string& word = statement.mnemonic;
    const bool constant = (word == ".set" || word == ".equ") && !statement.operands.empty() &&
                          !statement.operands[0].starts_with('.');
    in_macro = in_macro || word == ".macro";
    shared[index] = !directive.empty() || !in_body || in_macro || constant || word == ".include" ||
                    word == ".arch_extension" || comment.starts_with("llvm-exegesis-") ||
                    lines[index].find(" .req ") != std::string_view::npos;
    in_macro = in_macro && word != ".endm";
  }
  return shared;
}

}  // namespace

bool has_region_marker(std::string_view text) {
  return !find_region_markers(split(text, '\n')).empty();
}

std::vector<SnippetText> split_regions(const SnippetText& whole) {
  std::vector<std::string_view> lines = split(whole.text, '\n');
  const std::vector<RegionMarker> markers = find_region_markers(lines);
  const std::optional<std::vector<bool>> shared =
      markers.empty() ? std::nullopt : shared_lines(lines);
  if (!shared) return {whole};
  for (const RegionMarker& marker : markers) {
    if (marker.first == marker.last) continue;
    for (std::size_t index = marker.first; index <= marker.last; ++index) lines[index] = "";
    lines[marker.first] = marker.begins ? "// OSACA-BEGIN" : "// OSACA-END";
  }

  const std::vector<MarkedRegion> regions = match_markers(markers, whole.file);
  std::vector<SnippetText> parts;
  for (const MarkedRegion& region : regions) {
    std::string text;
    for (std::size_t index = 0; index < lines.size(); ++index) {
      const bool inside = index >= region.begin && index <= region.end.value_or(lines.size());
      if (inside || (*shared)[index]) text += lines[index];
      text += '\n';
    }
    text.erase(text.find_last_not_of('\n') + 2);
    SnippetText& source = parts.emplace_back(whole);
    source.text = std::move(text);
    source.text.shrink_to_fit();
    if (!region.name.empty()) {
      source.name += ":" + region.name;
    } else if (regions.size() > 1) {
      source.name += fmt::format(":{}", parts.size());
    }
  }
  return parts;
}

}  // namespace m1pmu
