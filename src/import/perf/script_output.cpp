// A sample is one line, or a line and then one for each frame of its call chain:
//   812  400009 cycles:  aaaab0e1118c sum+0x14 (/home/a/app)
//   812  400009 cycles:
//   <tab>           118c sum+0x14 (/home/a/app)
// Before perf 6.5 a chain has offsets in the file, and a lone address is where the process had it.
// From 6.5 on both are addresses, and the field dsoff adds the offset: "(/home/a/app+0x118c)".
#include "import/perf/script_output.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace m1pmu {
namespace {

constexpr std::string_view kUnknownToPerf = "[unknown]";
constexpr std::string_view kHexOffset = "+0x";

std::string_view take_script_word(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

// Takes "+0x14" off the end.
std::optional<std::uint64_t> take_hex_offset(std::string_view& text) {
  const std::size_t plus = text.find_last_not_of("0123456789abcdef") - (kHexOffset.size() - 1);
  if (plus >= text.size() || !text.substr(plus).starts_with(kHexOffset)) return std::nullopt;
  const std::optional<std::uint64_t> offset = parse_hex(text.substr(plus + kHexOffset.size()));
  if (offset) text = text.substr(0, plus);
  return offset;
}

Error unreadable_script(std::string_view line) {
  return {ErrorKind::Recording,
          "perf script printed a line that m1pmu cannot read: " + quote(trim(line)) +
              ". Please report that, with the version of perf"};
}

struct PrintedFrame {
  SampleFrame frame;
  bool has_dsoff = false;
};

// Both a symbol and a path may hold " (". The one that separates them is the first that follows an
// offset or "[unknown]".
PrintedFrame parse_script_frame(const std::string_view line) {
  std::string_view text = line;
  const std::optional<std::uint64_t> address = parse_hex(take_script_word(text));
  if (!address || !text.ends_with(')')) throw unreadable_script(line);
  for (std::size_t open = 0; (open = text.find(" (", open + 1)) != text.npos;) {
    std::string_view symbol = text.substr(0, open);
    const std::optional<std::uint64_t> symbol_offset = take_hex_offset(symbol);
    if (!symbol_offset && symbol != kUnknownToPerf) continue;
    std::string_view object = text.substr(open + 2, text.size() - open - 3);
    const std::optional<std::uint64_t> offset = take_hex_offset(object);
    return {{object == kUnknownToPerf ? "" : object, symbol_offset ? symbol : "",
             offset.value_or(*address), symbol_offset.value_or(0)},
            offset.has_value()};
  }
  throw unreadable_script(line);
}

}  // namespace

std::vector<std::string> ScriptReader::arguments(bool has_dsoff) {
  const std::string fields = "pid,period,event,ip,sym,symoff,dso";
  return {"script",
          "--no-inline",
          "--show-mmap-events",
          "--show-lost-events",
          "--fields",
          has_dsoff ? fields + ",dsoff" : fields};
}

void ScriptReader::read_line(std::string_view line) {
  if (!text_.empty() && text_.back() != ')') {
    // The frame is unfinished, so its symbol or its path holds a line break.
    text_.append("\n").append(line);
    ends_.back() = text_.size();
  } else if (line.starts_with('\t')) {
    if (!event_) return;
    has_chain_ = true;
    ends_.push_back((text_ += line).size());
  } else {
    emit();
    read_head(line);
  }
}

void ScriptReader::finish() { emit(); }

void ScriptReader::read_head(std::string_view line) {
  const std::string_view process = take_script_word(line);
  const std::string_view second = take_script_word(line);
  if (second.starts_with("PERF_RECORD_MMAP")) return read_mapping(process, line);
  if (second == "PERF_RECORD_LOST" && take_script_word(line) == "lost")
    lost_samples_ += parse_unsigned(take_script_word(line)).value_or(0);
  const std::optional<std::uint64_t> period = parse_unsigned(second);
  if (!period) return;
  line = trim(line);
  for (std::size_t event = 0; event < events_.size(); ++event) {
    if (!line.starts_with(events_[event])) continue;
    const std::string_view rest = line.substr(events_[event].size());
    if (rest != ":" && !rest.starts_with(": ")) continue;
    event_ = event;
    period_ = *period;
    process_ = process;
    if (rest != ":") ends_.push_back((text_ = rest.substr(1)).size());
    return;
  }
}

// "812/812: [0xaaaab0e11000(0x2000) @ 0x1000 <92279369f5>]: r-xp /home/a/app"
void ScriptReader::read_mapping(std::string_view process, std::string_view text) {
  const std::size_t open = text.find('[');
  const std::size_t close = text.find("]: ");
  if (open > close || close == text.npos) return;
  std::string numbers(text.substr(open + 1, close - open - 1));
  std::ranges::replace_if(
      numbers, [](char c) { return c == '(' || c == ')' || c == '@'; }, ' ');
  const std::vector<std::string_view> words = split_words(numbers);
  std::string_view path = text.substr(close + 3);
  const bool is_code = take_script_word(path).find('x') != path.npos;
  if (!is_code || words.size() < 3 || path.starts_with("[kernel")) return;
  const std::uint64_t start = parse_hex(words[0]).value_or(0);
  const MappedRange range{parse_hex(words[1]).value_or(0), parse_hex(words[2]).value_or(0)};
  MappedObject& object = mapped_[std::string(path)];
  object.ranges[start] = range;
  object.by_process[{std::string(process), start}] = range;
  if (words.back().starts_with('<'))
    object.build_id = words.back().substr(1, words.back().size() - 2);
}

std::uint64_t ScriptReader::file_offset(std::string_view object, std::uint64_t address) const {
  const auto mapped = mapped_.find(object);
  if (mapped == mapped_.end()) return address;
  const auto& [build_id, ranges, by_process] = mapped->second;
  if (auto own = by_process.upper_bound({process_, address}); own != by_process.begin()) {
    const auto& [key, range] = *--own;
    if (key.first == process_ && address - key.second < range.bytes)
      return address - key.second + range.offset;
  }
  auto any = ranges.upper_bound(address);
  if (any == ranges.begin()) return address;
  const auto& [start, range] = *--any;
  return address - start < range.bytes ? address - start + range.offset : address;
}

std::string ScriptReader::build_id_of(std::string_view object) const {
  const auto mapped = mapped_.find(object);
  return mapped == mapped_.end() ? "" : mapped->second.build_id;
}

void ScriptReader::emit() {
  if (!event_) return;
  frames_.clear();
  for (std::size_t begin = 0; const std::size_t end : ends_) {
    auto [frame, has_dsoff] =
        parse_script_frame(std::string_view(text_).substr(begin, end - begin));
    if (!has_dsoff && !has_chain_) frame.offset = file_offset(frame.object, frame.offset);
    frames_.push_back(frame);
    begin = end;
  }
  if (frames_.empty()) frames_.push_back({.symbol = kUnknownToPerf});
  sink_(*event_, period_, frames_);
  event_.reset();
  has_chain_ = false;
  text_.clear();
  ends_.clear();
}

}  // namespace m1pmu
