#include "snippet/functions/arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "isa/syntax.h"

namespace m1pmu {
namespace {

// `text` is what stands between the quotes.
std::string unescaped(std::string_view text) {
  constexpr std::string_view kLetters = "0nrt\\\"'";
  constexpr std::string_view kMeanings("\0\n\r\t\\\"'", kLetters.size());
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at + 1);
    if (text[at] != '\\') {
      bytes += text[at];
    } else if (rest.starts_with('x') && rest.size() > 2 && parse_hex(rest.substr(1, 2))) {
      bytes += static_cast<char>(*parse_hex(rest.substr(1, 2)));
      at += 3;
    } else if (!rest.empty() && kLetters.find(rest[0]) != kLetters.npos) {
      bytes += kMeanings[kLetters.find(text[++at])];
    } else {
      throw Error(ErrorKind::Syntax, R"(a string takes only \0, \n, \r, \t, \\, \" and \xNN)");
    }
  }
  return bytes;
}

// Each file is read once, so that a pipe gives every point of a scan the same bytes.
std::string argument_file(const std::string& path) {
  static std::mutex mutex;
  static std::map<std::string, std::string> files;
  const std::lock_guard lock(mutex);
  if (!files.contains(path)) files.emplace(path, read_bytes(path, limits::kArgumentFileBytes));
  return files.at(path);
}

class ArgumentParser {
 public:
  explicit ArgumentParser(const Symbols& symbols) : given_(symbols), symbols_(symbols) {}

  Arguments parse(std::string_view list) && {
    arguments_.values = parse_list(list, 0);
    if (arguments_.values.size() > limits::kArguments) {
      throw Error(ErrorKind::Syntax, fmt::format("--args takes {} at most", limits::kArguments));
    }
    return std::move(arguments_);
  }

 private:
  std::vector<Argument> parse_list(std::string_view list, int depth) {
    if (depth > limits::kNesting) throw Error(ErrorKind::Limit, "--args is nested too deeply");
    std::vector<Argument> values;
    for (const std::string& text : split_operands(list)) values.push_back(parse_value(text, depth));
    return values;
  }

  Argument parse_value(std::string_view text, int depth) {
    const bool is_array = text.starts_with('[') && text.ends_with(']');
    if (is_array || (text.starts_with('{') && text.ends_with('}'))) {
      Argument list{.kind = is_array ? Argument::Kind::Array : Argument::Kind::Group,
                    .items = parse_list(text.substr(1, text.size() - 2), depth + 1)};
      list.text = text.front() + arguments_text(list.items) + text.back();
      return list;
    }
    if (text.starts_with('@')) {
      std::string bytes = argument_file(std::string(text.substr(1)));
      arguments_.files.push_back(fmt::format("{} has {}", text, count_of(bytes.size(), "byte")));
      return add_bytes(std::move(bytes), text);
    }
    try {
      if (text.size() > 1 && text.ends_with('"') && leading_name(text) == text) {
        return add_bytes(unescaped(text.substr(1, text.size() - 2)), text);
      }
      return take_pointer(text) ? last_pointer_ : parse_number(text);
    } catch (const Error& error) {
      throw Error(
          error.kind(),
          fmt::format(R"(--args takes numbers, mem, "text", @FILE, len, [a,b] and {{a,b}}, )"
                      "and {} is none of them: {}",
                      quote(text), error.failure().message));
    }
  }

  // Adds a block for a string or a file. Zeros follow the bytes, so that a file can be read as a C
  // string, and vector code may read a little past the end.
  Argument add_bytes(std::string bytes, std::string_view text) {
    constexpr std::uint64_t kSlack = 64;
    const std::uint64_t length = bytes.size();
    arguments_.length = static_cast<std::int64_t>(length);
    if (!given_.contains("len")) symbols_["len"] = static_cast<std::int64_t>(length);
    last_pointer_ = {.kind = Argument::Kind::Block,
                     .place = arguments_.add_block(std::move(bytes), length + kSlack),
                     .text = std::string(text)};
    return last_pointer_;
  }

  // If `text` is `mem` or `same`, with an optional offset, stores it in last_pointer_ and returns
  // true.
  bool take_pointer(std::string_view text) {
    const std::size_t sign = std::min(text.find_first_of("+-"), text.size());
    const std::string word = to_lower(trim(text.substr(0, sign)));
    if (word != "mem" && (word != "same" || last_pointer_.text.empty())) return false;
    if (word == "mem")
      last_pointer_ = {.kind = Argument::Kind::Memory, .place = arguments_.regions++};
    if (arguments_.regions > limits::kArgumentBlocks) {
      throw Error(ErrorKind::Limit, fmt::format("there are over {} mem", limits::kArgumentBlocks));
    }
    const std::int64_t offset = sign < text.size() ? evaluate(text.substr(sign), symbols_) : 0;
    last_pointer_.whole = offset;
    last_pointer_.text = offset == 0 ? word : fmt::format("{}{:+}", word, offset);
    make_room(offset, 1, limits::kMemoryBytes);
    return true;
  }

  void make_room(__int128_t count, std::uint64_t bytes_each, std::uint64_t largest_count) {
    if (count < 0 || count > largest_count) return;
    arguments_.usual_bytes = std::max<std::uint64_t>(arguments_.usual_bytes, count * bytes_each);
  }

  Argument parse_number(std::string_view text) {
    constexpr std::uint64_t kLargestCount = 1 << 24;
    constexpr std::uint64_t kElementBytes = 16;
    const std::string lower = to_lower(text);
    const bool is_float = lower.ends_with('f');
    const bool may_be_real =
        lower.find_first_of(".e") != lower.npos && lower.find('x') == lower.npos;
    const auto real =
        may_be_real ? parse_real(text.substr(0, text.size() - (is_float ? 1 : 0))) : std::nullopt;
    static const Symbols words = {{"true", 1}, {"false", 0}, {"null", 0}, {"nullptr", 0}};
    const std::string_view without_suffix = text.substr(0, lower.find_last_not_of("ul") + 1);
    Argument number{.text = std::string(text)};
    if (real) {
      number.kind = is_float ? Argument::Kind::Float : Argument::Kind::Real;
      number.real = *real;
      number.whole = static_cast<__int128_t>(std::clamp(*real, -0x1p100, 0x1p100));
    } else if (const std::optional<std::uint64_t> whole = parse_unsigned(without_suffix)) {
      number.whole = *whole;
    } else if (words.contains(lower) && !symbols_.contains(std::string(text))) {
      number.whole = words.at(lower);
    } else if (text.starts_with('\'') && text.ends_with('\'') && text.size() > 2) {
      number.whole = static_cast<unsigned char>(unescaped(text.substr(1, text.size() - 2))[0]);
    } else {
      if (!symbols_.contains("len") && std::ranges::count(identifiers_in(text), "len") != 0) {
        throw Error(ErrorKind::Syntax, "len needs a string or a file before it");
      }
      number.whole = evaluate(text, symbols_);
      number.text = fmt::to_string(number.whole);
    }
    if (!real) number.real = static_cast<double>(number.whole);
    make_room(number.whole, kElementBytes, kLargestCount);
    return number;
  }

  const Symbols& given_;
  Symbols symbols_;
  Arguments arguments_;
  Argument last_pointer_;
};

}  // namespace

Address Arguments::add_block(std::string contents, std::uint64_t bytes) {
  const Address base =
      blocks.empty() ? layout::kBlocks
                     : round_up(blocks.back().base + blocks.back().bytes, layout::kAlignment) +
                           layout::kFenceBytes;
  if (blocks.size() == limits::kArgumentBlocks || bytes > kGiB || base + bytes > layout::kEnd) {
    throw Error(ErrorKind::Limit,
                fmt::format("the arguments point to over {} strings, files, arrays and structs, or "
                            "to too large ones; use 'mem' and '//@ setup'",
                            limits::kArgumentBlocks));
  }
  blocks.push_back({base, std::max<std::uint64_t>(bytes, 1), std::move(contents)});
  return base;
}

Arguments parse_arguments(std::string_view list, const Symbols& symbols) {
  return ArgumentParser(symbols).parse(list);
}

std::string arguments_text(const std::vector<Argument>& values) {
  std::string text;
  for (const Argument& value : values) text += (text.empty() ? "" : ", ") + value.text;
  return text;
}

}  // namespace m1pmu
