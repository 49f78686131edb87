#include "recording/line.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <concepts>
#include <nlohmann/json.hpp>
#include <span>
#include <type_traits>
#include <utility>

#include "base/limits.h"
#include "base/text.h"
#include "recording/members.h"
#include "recording/packed.h"

namespace m1pmu {
namespace {

using namespace std::string_view_literals;
using LineJson = nlohmann::ordered_json;

constexpr const char* kVersionKey = "m1pmu_recording";
// Indexed by FaultKind.
constexpr std::array kFaultNames = {"bad-address"sv, "bad-jump"sv, "misaligned"sv,
                                    "illegal-instruction"sv, "trap"sv};
// Indexed by CallSpacing.
constexpr std::array kSpacingNames = {"overlapping"sv, "alone"sv, "fenced"sv};

// A list of these can be long, so it is stored as one packed column for each member.
template <typename Row>
concept NumericRow =
    std::same_as<Row, Arrival> || std::same_as<Row, SampleOrigin> || std::same_as<Row, CallNode>;

// Writes values as JSON. A member that has its default value is left out.
struct Encoder {
  static LineJson encode(const std::string& text) { return text; }
  static LineJson encode(const Samples& samples) { return pack_samples(samples); }
  static LineJson encode(const std::vector<std::uint32_t>& code) { return pack_code(code); }
  static LineJson encode(const Series& series) { return pack_series(series); }
  static LineJson encode(const IdSet& ids) { return to_string(ids); }
  static LineJson encode(TestRole role) { return kTestRoleNames.at(static_cast<int>(role)); }
  static LineJson encode(FaultKind fault) { return kFaultNames.at(static_cast<int>(fault)); }
  static LineJson encode(CallSpacing calls) { return kSpacingNames.at(static_cast<int>(calls)); }
  static LineJson encode(Values values) { return kValuesNames.at(static_cast<int>(values)); }
  static LineJson encode(SampleTiming one) { return kSampleTimingNames.at(static_cast<int>(one)); }

  template <NumericRow Row>
  static LineJson encode(const std::vector<Row>& rows) {
    LineJson object = LineJson::object();
    auto write = [&](const char* key, auto member) {
      Samples column;
      for (const Row& row : rows) column.push_back(static_cast<std::uint64_t>(row.*member));
      object[key] = encode(column);
    };
    visit_members(write, rows.data());
    return object;
  }

  template <typename Value>
  static LineJson encode(const std::optional<Value>& value) {
    return value ? encode(*value) : LineJson();
  }

  template <typename Value>
  static LineJson encode(const std::vector<Value>& values) {
    LineJson array = LineJson::array();
    for (const Value& value : values) array.push_back(encode(value));
    return array;
  }

  template <typename Key, typename Value>
  static LineJson encode(const std::map<Key, Value>& values) {
    LineJson object = LineJson::object();
    for (const auto& [key, value] : values) object[fmt::to_string(key)] = encode(value);
    return object;
  }

  template <typename Value>
  static LineJson encode(const Value& value) {
    if constexpr (std::is_enum_v<Value>) {
      return std::string(to_string(value));
    } else if constexpr (std::is_arithmetic_v<Value>) {
      return value;
    } else {
      static const Value defaults{};
      LineJson object = LineJson::object();
      auto write = [&](const char* key, auto member) {
        const bool always = key == "kind"sv || key == "role"sv;
        if (always || value.*member != defaults.*member) object[key] = encode(value.*member);
      };
      visit_members(write, &value);
      return object;
    }
  }
};

// Reads values from JSON, and ignores keys that it does not know. It uses nlohmann::json, whose
// objects are sorted maps, because ordered_json takes quadratic time for many keys.
struct Decoder {
  using Json = nlohmann::json;

  [[noreturn]] static void refuse(const char* key, std::string_view wanted) {
    throw Error(ErrorKind::Recording, fmt::format("\"{}\" should be {}", key, wanted));
  }

  static const std::string& string(const Json& json, const char* key) {
    if (!json.is_string()) refuse(key, "a string");
    return json.get_ref<const std::string&>();
  }

  template <typename Value>
  static Value require(std::optional<Value> value, const char* key, std::string_view wanted) {
    if (!value) refuse(key, wanted);
    return std::move(*value);
  }

  static std::size_t index_of_name(const Json& json, const char* key,
                                   std::span<const std::string_view> names) {
    const auto found = std::ranges::find(names, to_lower(string(json, key)));
    if (found == names.end()) refuse(key, fmt::format("one of {}", fmt::join(names, ", ")));
    return found - names.begin();
  }

  static void decode(const Json& json, const char* key, std::string& text) {
    text = string(json, key);
  }
  static void decode(const Json& json, const char* key, Samples& samples) {
    samples = require(unpack_samples(string(json, key)), key, R"(counts such as "105 104*9")");
  }
  static void decode(const Json& json, const char* key, std::vector<std::uint32_t>& code) {
    code = require(unpack_code(string(json, key)), key, "32-bit words in hex");
  }
  static void decode(const Json& json, const char* key, Series& series) {
    series = require(unpack_series(string(json, key)), key, R"(a list of such as "0x95@5 105*9")");
  }
  static void decode(const Json& json, const char* key, IdSet& ids) {
    ids = require(parse_id_set(string(json, key)), key, R"(ids such as "0x01-0xff,0x182")");
  }
  static void decode(const Json& json, const char* key, ErrorKind& kind) {
    kind = require(parse_error_kind(to_lower(string(json, key))), key,
                   "a kind of error, such as \"fault\"");
  }
  static void decode(const Json& json, const char* key, TestRole& role) {
    role = static_cast<TestRole>(index_of_name(json, key, kTestRoleNames));
  }
  static void decode(const Json& json, const char* key, FaultKind& fault) {
    fault = static_cast<FaultKind>(index_of_name(json, key, kFaultNames));
  }
  static void decode(const Json& json, const char* key, Values& values) {
    values = static_cast<Values>(index_of_name(json, key, kValuesNames));
  }
  static void decode(const Json& json, const char* key, CallSpacing& calls) {
    calls = static_cast<CallSpacing>(index_of_name(json, key, kSpacingNames));
  }
  static void decode(const Json& json, const char* key, CoreLimit& limit) {
    limit = static_cast<CoreLimit>(index_of_name(json, key, kCoreLimitNames));
  }
  static void decode(const Json& json, const char* key, SampleTiming& timing) {
    timing = static_cast<SampleTiming>(index_of_name(json, key, kSampleTimingNames));
  }
  static void decode(const Json& json, const char* key, bool& flag) {
    if (!json.is_boolean()) refuse(key, "true or false");
    flag = json.get<bool>();
  }
  static void decode(const Json& json, const char* key, std::map<std::int64_t, Counts>& points) {
    if (!json.is_object()) refuse(key, "an object");
    for (auto it = json.begin(); it != json.end(); ++it) {
      std::int64_t at = 0;
      decode(Json::parse(it.key(), nullptr, false), key, at);
      decode(it.value(), key, points[at]);
    }
  }
  static void decode(const Json& json, const char* key, double& number) {
    if (!json.is_number() || json.get<double>() < 0) refuse(key, "a number, 0 or more");
    number = json.get<double>();
  }

  template <typename Value>
  static void decode(const Json& json, const char* key, std::optional<Value>& value) {
    if (!json.is_null()) decode(json, key, value.emplace());
  }

  template <typename Value>
  static void decode(const Json& json, const char* key, std::vector<Value>& values) {
    if (!json.is_array()) refuse(key, "an array");
    values.reserve(json.size());
    for (const Json& element : json) decode(element, key, values.emplace_back());
  }

  template <NumericRow Row>
  static void decode(const Json& json, const char* key, std::vector<Row>& rows) {
    auto read = [&](const char* column_key, auto member) {
      if (!json.contains(column_key)) refuse(key, fmt::format("an object with \"{}\"", column_key));
      Samples column;
      decode(json.at(column_key), column_key, column);
      if (rows.empty()) rows.resize(column.size());
      if (column.empty() || column.size() != rows.size()) refuse(key, "columns of one length");
      for (std::size_t i = 0; i < rows.size(); ++i) {
        auto& cell = rows[i].*member;
        cell = static_cast<std::remove_reference_t<decltype(cell)>>(column[i]);
        if (static_cast<std::uint64_t>(cell) != column[i]) refuse(column_key, "in its range");
      }
    };
    visit_members(read, rows.data());
  }

  template <typename Value>
  static void decode(const Json& json, const char* key, std::map<std::string, Value>& values) {
    if (!json.is_object()) refuse(key, "an object");
    for (auto it = json.begin(); it != json.end(); ++it) decode(it.value(), key, values[it.key()]);
  }

  template <typename Value>
  static void decode(const Json& json, const char* key, Value& value) {
    if constexpr (std::is_integral_v<Value>) {
      const bool fits =
          json.is_number_unsigned()
              ? std::in_range<Value>(json.get<std::uint64_t>())
              : json.is_number_integer() && std::in_range<Value>(json.get<std::int64_t>());
      if (!fits) refuse(key, "a whole number in its range");
      value = json.get<Value>();
    } else {
      if (!json.is_object()) refuse(key, "an object");
      auto read = [&](const char* member_key, auto member) {
        const auto found = json.find(member_key);
        if (found != json.end()) decode(*found, member_key, value.*member);
      };
      visit_members(read, &value);
    }
  }
};

std::string line_text(const LineJson& json) {
  // Escape everything outside ASCII, so that no editor or reader can change a string by assuming
  // another encoding.
  return json.dump(-1, ' ', true, LineJson::error_handler_t::replace) + '\n';
}

bool nests_too_deeply(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size() && depth <= limits::kNesting; ++at) {
    const char c = text[at];
    if (c == '\\') ++at;
    if (c == '"') in_string = !in_string;
    if (in_string) continue;
    if (c == '[' || c == '{') ++depth;
    if (c == ']' || c == '}') --depth;
  }
  return depth > limits::kNesting;
}

Header decode_header(const Decoder::Json& json) {
  std::uint64_t version = 0;
  Decoder::decode(json.at(kVersionKey), kVersionKey, version);
  if (version > kRecordingVersion) {
    throw Error(ErrorKind::Recording,
                fmt::format("the recording has format version {}, from a newer m1pmu, and this one "
                            "reads up to version {}; upgrade m1pmu",
                            version, kRecordingVersion));
  }
  if (version == 0) Decoder::refuse(kVersionKey, "1 or more");
  Source source;
  Decoder::decode(json, "the header", source);
  if (source.backend.empty() || source.chip.empty() || source.core.empty()) {
    throw Error(ErrorKind::Recording, R"(a header needs "backend", "chip" and "core")");
  }
  return {source, static_cast<int>(version)};
}

void check_numbers_in(const Annotation& annotation) {
  for (const AnnotatedInstruction& each : annotation.instructions) {
    if (each.loop && *each.loop >= annotation.loops.size())
      Decoder::refuse("loop", "a loop's number");
  }
  for (std::size_t index = 0; const AnnotatedLoop& loop : annotation.loops) {
    if (loop.parent >= index++) Decoder::refuse("parent", "the number of an earlier loop");
    for (const std::size_t link : loop.chain) {
      if (link >= annotation.instructions.size())
        Decoder::refuse("chain", "numbers of instructions");
    }
  }
}

void check_numbers_in(const ProfileEntry& profile) {
  const auto check = [](const char* key, std::size_t number, const auto& list) {
    if (number >= list.size()) Decoder::refuse(key, "the number of an item of its list");
  };
  if (profile.events.empty()) Decoder::refuse("sampled", "one event or more");
  for (const ProfiledFunction& one : profile.functions)
    check("object", one.object, profile.objects);
  for (const Arrival& one : profile.arrivals) {
    check("function", one.function, profile.functions);
    check("event", one.event, profile.events);
    if (one.samples == 0 || one.weight == 0) Decoder::refuse("arrivals", "of one sample or more");
  }
  for (const SampleOrigin& one : profile.origins) {
    check("function", one.function, profile.functions);
    check("arrival", one.arrival, profile.arrivals);
    if (one.blame > Blame::RanBefore) Decoder::refuse("blame", "0 to 3");
  }
  if (!std::ranges::is_sorted(profile.origins, {}, &SampleOrigin::arrival))
    Decoder::refuse("origins", "sorted by arrival");
  for (std::size_t node = 1; node < profile.calls.size(); ++node) {
    check("function", profile.calls[node].function, profile.functions);
    if (profile.calls[node].caller >= node) Decoder::refuse("caller", "an earlier node");
  }
  for (const CodePlace& one : profile.listing) check("function", one.function, profile.functions);
}

Line decode_entry(const Decoder::Json& json) {
  if (!json.contains("kind") || !json.contains("name")) {
    throw Error(ErrorKind::Recording,
                "this is JSON, but not a line of a recording; recordings are written by -o, not "
                "by --json");
  }
  const std::string kind_name = to_lower(Decoder::string(json.at("kind"), "kind"));
  std::optional<EntryKind> kind = entry_kind_named(kind_name);
  if (!kind) return UnknownEntry{kind_name};
  // Before format 3, forms and readings were stored as "single" too, and only they had a family.
  if (kind_name == SingleEntry::kName && json.contains("family")) kind = ReadingEntry{};
  Entry entry{*kind};
  const auto read = [&](auto& part) { Decoder::decode(json, "an entry", part); };
  read(entry);
  read(entry.ran);
  read(entry.tally);
  std::visit(read, entry.kind);
  if (entry.is<SingleEntry>() && entry.as<SingleEntry>().annotation)
    check_numbers_in(*entry.as<SingleEntry>().annotation);
  if (entry.is<ProfileEntry>()) check_numbers_in(entry.as<ProfileEntry>());
  // Counts get divided by `expect` and `repetitions`, and the results must stay finite.
  constexpr double kSmallestDivisor = 1e-30;
  if (entry.ran.expect < kSmallestDivisor) Decoder::refuse("expect", "more than 0");
  for (const Measurement& measurement : entry.measurements) {
    if (measurement.repetitions < kSmallestDivisor) Decoder::refuse("repetitions", "more than 0");
    if (measurement.copies == 0) Decoder::refuse("copies", "1 or more");
    if (measurement.is(TestRole::Mix) && measurement.purpose->mix.blocker_copies == 0) {
      Decoder::refuse("blocker_copies", "1 or more");
    }
  }
  if (entry.is<PairEntry, ControlEntry>() && !entry.failure && entry.measurements.size() != 2) {
    Decoder::refuse("measurements", "the real side and the fake one");
  }
  return entry;
}

}  // namespace

std::string encode_line(const Source& source) {
  LineJson header = {{kVersionKey, kRecordingVersion}, {"tool", M1PMU_VERSION}};
  header.update(Encoder::encode(source));
  return line_text(header);
}

std::string encode_line(const Entry& entry) {
  LineJson json = {{"kind", name_of(entry.kind)}, {"name", entry.name}};
  const auto write = [&](const auto& part) {
    LineJson members = Encoder::encode(part);
    for (auto& [key, value] : members.items()) json[key] = std::move(value);
  };
  std::visit(write, entry.kind);
  write(entry.ran);
  write(entry.tally);
  write(entry);
  return line_text(json);
}

void check_line_length(std::size_t bytes) {
  if (bytes <= limits::kRecordingLineBytes) return;
  throw Error(ErrorKind::Recording,
              fmt::format("a line is longer than the limit of {}; a recording has one result a "
                          "line, and is written by -o",
                          format_bytes(limits::kRecordingLineBytes)));
}

std::optional<Line> decode_line(std::string_view text) {
  check_line_length(text.size());
  if (nests_too_deeply(text)) {
    throw Error(ErrorKind::Recording,
                fmt::format("the line nests deeper than the limit of {}", limits::kNesting));
  }
  const Decoder::Json json = Decoder::Json::parse(text.begin(), text.end(), nullptr, false);
  if (json.is_discarded()) return std::nullopt;
  if (json.contains(kVersionKey)) return decode_header(json);
  return decode_entry(json);
}

}  // namespace m1pmu
