#include "snippet/paste/exegesis.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "isa/syntax.h"

namespace m1pmu {
namespace {

constexpr std::string_view kAnnotationPrefix = "LLVM-EXEGESIS-";
constexpr std::size_t kHexDigitsPerWord = 16;

struct AnnotatedRegister {
  char file;  // 'x', 'v', or 's' for the system registers NZCV and FPCR
  std::string name;
  std::size_t digits;  // how many hex digits it holds
};

// LLVM's names: X1, W1, FP, LR, and B1 to Q1.
std::optional<AnnotatedRegister> parse_annotated_register(std::string_view text) {
  const std::string name = to_lower(text);
  if (name == "nzcv" || name == "fpcr") return AnnotatedRegister{'s', name, kHexDigitsPerWord};
  const std::optional<Register> which = register_named(name);
  if (!which) return std::nullopt;
  const std::map<char, std::size_t> other_widths = {{'w', 8}, {'b', 2},  {'h', 4},
                                                    {'s', 8}, {'q', 32}, {'v', 32}};
  const auto width = other_widths.find(name[0]);
  return AnnotatedRegister{which->file() == RegisterFile::Integer ? 'x' : 'v',
                           std::to_string(which->number()),
                           width == other_widths.end() ? kHexDigitsPerWord : width->second};
}

// The digits of a hexadecimal number, without "0x". Empty if the text is not one.
std::string_view hex_digits_of(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  return text.find_first_not_of("0123456789abcdefABCDEF") == text.npos ? text : "";
}

// The 64-bit word at `index` of a long hexadecimal number, counted from the low end.
std::uint64_t hex_word(std::string_view digits, std::size_t index) {
  digits.remove_suffix(std::min(digits.size(), index * kHexDigitsPerWord));
  return parse_hex(digits.substr(digits.size() - std::min(digits.size(), kHexDigitsPerWord)))
      .value_or(0);
}

class AnnotationReader {
 public:
  // Applies one annotation. Returns false if it is not understood.
  bool read(const std::vector<std::string_view>& words) {
    const std::string name = to_upper(words[0]).substr(kAnnotationPrefix.size());
    if (name == "DEFREG" && words.size() == 3) return define_register(words[1], words[2]);
    if (name == "MEM-DEF" && words.size() == 4) return define_memory(words[1], words[2], words[3]);
    if (name == "MEM-MAP" && words.size() == 3) return map_memory(words[1], words[2]);
    // LIVEIN needs no action. Every register has a value anyway, and one that is used as an address
    // is pointed at memory.
    return name == "LIVEIN" && words.size() == 2 && parse_annotated_register(words[1]);
  }

  std::uint64_t memory_bytes() const { return memory_bytes_; }

  // The set-up code, as one line. It uses x0 to x2 as scratch registers, so the integer registers
  // get their values last.
  std::string setup() const {
    std::string code;
    for (const Mapping& mapping : mappings_) code += fill(mapping);
    for (const auto& [target, digits] : registers_) {
      if (target.file == 'x') continue;
      code += load(0, hex_word(digits, 0));
      code += target.file == 's' ? fmt::format("msr {}, x0;", target.name)
                                 : fmt::format("fmov d{0}, x0;{1}mov v{0}.d[1], x0;", target.name,
                                               load(0, hex_word(digits, 1)));
    }
    if (!code.empty()) code += "mov x0, #0;mov x1, #0;mov x2, #0;";
    for (const auto& [target, digits] : registers_) {
      if (target.file == 'x') code += load(std::stoi(target.name), moved(hex_word(digits, 0)));
    }
    return code;
  }

 private:
  struct Block {
    std::uint64_t bytes;
    std::string_view digits;
  };
  struct Mapping {
    Block block;
    std::uint64_t address;  // as annotated
    std::uint64_t offset;   // in the snippet's memory
  };

  bool define_register(std::string_view name, std::string_view value) {
    const std::optional<AnnotatedRegister> target = parse_annotated_register(name);
    const std::string_view digits = hex_digits_of(value);
    if (!target || digits.empty()) return false;
    registers_.emplace_back(*target,
                            digits.substr(digits.size() - std::min(digits.size(), target->digits)));
    return true;
  }

  bool define_memory(std::string_view name, std::string_view size, std::string_view value) {
    constexpr std::size_t kLongestValue = 256;
    const Block block{parse_unsigned(size).value_or(0), hex_digits_of(value)};
    if (block.bytes == 0 || block.bytes > limits::kMemoryBytes || block.digits.empty() ||
        block.digits.size() > kLongestValue) {
      return false;
    }
    blocks_[name] = block;
    return true;
  }

  bool map_memory(std::string_view name, std::string_view place) {
    constexpr std::size_t kMostMappings = 64;
    const std::optional<std::uint64_t> address = parse_unsigned(place);
    if (!address || !blocks_.contains(name) || mappings_.size() == kMostMappings) return false;
    mappings_.push_back({blocks_.at(name), *address, memory_bytes_});
    memory_bytes_ += (blocks_.at(name).bytes / layout::kAlignment + 2) * layout::kAlignment;
    return true;
  }

  // A block cannot be mapped at the annotated address, so a value that points into it is moved with
  // it.
  std::uint64_t moved(std::uint64_t value) const {
    for (const Mapping& mapping : mappings_) {
      const std::uint64_t into = value - mapping.address;
      if (into < mapping.block.bytes) return layout::kMemory + mapping.offset + into;
    }
    return value;
  }

  static std::string load(int number, std::uint64_t value) {
    return move_constant(number, value) + ";";
  }

  // The code that fills a block with its value, repeated with the low byte first.
  std::string fill(const Mapping& mapping) const {
    const std::size_t length = (mapping.block.digits.size() + 1) / 2;
    const std::size_t period = std::lcm(length, 8);
    std::string code = load(0, layout::kMemory + mapping.offset) +
                       load(1, (mapping.block.bytes + period - 1) / period) + "987656:";
    for (std::size_t at = 0; at < period; at += 8) {
      std::uint64_t word = 0;
      for (std::size_t byte = 0; byte < 8; ++byte) {
        const std::size_t from = (at + byte) % length;
        word |= (hex_word(mapping.block.digits, from / 8) >> from % 8 * 8 & 0xff) << byte * 8;
      }
      code += load(2, moved(word));
      code += "str x2, [x0], #8;";
    }
    return code + "sub x1, x1, #1;cbnz x1, 987656b;";
  }

  std::vector<std::pair<AnnotatedRegister, std::string_view>> registers_;
  std::map<std::string_view, Block> blocks_;
  std::vector<Mapping> mappings_;
  std::uint64_t memory_bytes_ = 0;
};

}  // namespace

void apply_exegesis_annotations(Snippet& snippet) {
  AnnotationReader reader;
  CommentScanner scanner;
  int number = 0;
  for (const std::string_view line : split(snippet.text, '\n')) {
    ++number;
    const std::string_view comment = scanner.divide(line).remark;
    if (to_upper(comment.substr(0, kAnnotationPrefix.size())) != kAnnotationPrefix) continue;
    if (reader.read(split_words(comment))) continue;
    snippet.notes.warnings.push_back(fmt::format(
        "the annotation on line {}, {}, is not understood and has no effect; these are: DEFREG "
        "REGISTER HEX, LIVEIN REGISTER, MEM-DEF NAME BYTES HEX, and then MEM-MAP NAME ADDRESS",
        number, quote(comment)));
  }
  if (const std::string code = reader.setup(); !code.empty()) {
    snippet.setup.insert(snippet.setup.begin(), {0, code});
  }
  if (reader.memory_bytes() == 0) return;
  if (!snippet.memory_size) snippet.memory_size = {0, std::to_string(reader.memory_bytes())};
  snippet.notes.assumptions.emplace_back(
      "the mapped blocks lie in the memory at x28, and annotated values that point into them were "
      "moved to match");
}

}  // namespace m1pmu
