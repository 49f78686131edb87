#include "import/perf/listing.h"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/limits.h"
#include "base/text.h"
#include "isa/instruction.h"
#include "snippet/functions/function_symbols.h"
#include "snippet/toolchain/disassembler.h"
#include "snippet/toolchain/elf.h"

namespace m1pmu {
namespace {

// A function is listed whole if it has at least kListedShare of some event, is among the hottest
// kMostListedFunctions, and is not too large.
constexpr double kListedShare = 0.01;
constexpr std::size_t kMostListedFunctions = 30;
constexpr std::uint64_t kLargestListedFunctionBytes = 16 * kKiB;

// The instructions that start in [address, address + bytes).
struct WantedCode : CodePlace {
  std::uint64_t bytes = 1;
};

std::set<std::uint32_t> hottest_functions(const ProfileResult& result) {
  std::vector<std::pair<double, std::uint32_t>> ranked;
  for (const FunctionProfile& one : result.functions) {
    const double share = std::max(one.share, std::ranges::max(one.shares).value_or(0));
    if (share >= kListedShare) ranked.emplace_back(-share, one.function);
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), kMostListedFunctions));
  std::set<std::uint32_t> functions;
  for (const auto& [share, function] : ranked) functions.insert(function);
  return functions;
}

// The places that a view may show: the hottest of each event, and every sampled one in the hottest
// functions.
std::set<CodePlace> named_places(const ProfileResult& result,
                                 const std::set<std::uint32_t>& hottest) {
  std::set<CodePlace> places;
  for (const EventPlaces& event : result.places) {
    for (std::size_t rank = 0; const HotPlace& place : event.hot) {
      if (rank++ < kHotPlacesShown || hottest.contains(place.function)) places.insert(place);
    }
    for (std::size_t rank = 0; const UncertainArrival& arrival : event.uncertain) {
      if (rank++ >= kHotPlacesShown && !hottest.contains(arrival.function)) continue;
      places.insert(arrival);
      places.insert(arrival.before.begin(), arrival.before.end());
    }
  }
  return places;
}

// The ranges to disassemble, by the index of their object.
std::map<std::uint32_t, std::vector<WantedCode>> wanted_code(const ProfileResult& result,
                                                             std::span<const FoundObject> found) {
  const std::vector<ProfiledFunction>& functions = result.profile().functions;
  const std::set<std::uint32_t> hottest = hottest_functions(result);
  std::map<std::uint32_t, std::vector<WantedCode>> wanted;
  std::map<std::uint32_t, std::uint64_t> listed_to;
  for (const std::uint32_t index : hottest) {
    const auto& [name, object, address] = functions[index];
    const auto* symbol =
        found[object].file ? found[object].file->symbol_covering(address) : nullptr;
    if (symbol == nullptr || symbol->address != address ||
        symbol->bytes > kLargestListedFunctionBytes)
      continue;
    wanted[object].push_back({{index, address}, symbol->bytes});
    listed_to[index] = address + symbol->bytes;
  }
  for (const CodePlace& place : named_places(result, hottest)) {
    const std::uint32_t object = functions[place.function].object;
    if (found[object].file && place.address >= listed_to[place.function])
      wanted[object].push_back({place});
  }
  return wanted;
}

std::vector<ListedInstruction> disassemble_wanted(std::span<const WantedCode> wanted,
                                                  ProfiledBinary& file) {
  const auto name_of = [&](Address target, Address from) {
    const ProfiledBinary::CodeSymbol* symbol = file.symbol_covering(target);
    if (symbol == nullptr || symbol == file.symbol_covering(from) || symbol->address != target)
      return fmt::format("{:#x}", target);
    return fmt::format("<{}>", without_parameters(demangled(symbol->name)));
  };
  std::vector<ListedInstruction> listed;
  if (file.machine() == EM_AARCH64) {
    std::vector<PlacedWord> words;
    for (const WantedCode& range : wanted) {
      const std::string_view code = file.code_from(range.address);
      for (std::size_t at = 0; at < range.bytes && at + kInstructionBytes <= code.size();
           at += kInstructionBytes) {
        words.push_back({range.address + at});
        code.copy(reinterpret_cast<char*>(&words.back().word), kInstructionBytes, at);
        listed.push_back({{range.function, range.address + at}});
      }
    }
    for (std::size_t i = 0; std::string & text : disassemble_words(words, name_of, file.path()))
      listed[i++].text = std::move(text);
  } else if (file.machine() == EM_X86_64) {
    std::vector<X86Code> ranges;
    for (const WantedCode& range : wanted)
      ranges.push_back({range.address, range.bytes, file.code_from(range.address)});
    for (auto& [range, address, text] : disassemble_x86(ranges, name_of, file.path()))
      listed.push_back({{wanted[range].function, address}, std::move(text)});
  } else {
    for (const CodePlace& place : wanted) listed.push_back({place});
  }
  return listed;
}

void add_source_lines(std::vector<ListedInstruction>& listed, const ProfiledBinary& file) {
  std::ranges::sort(listed, {}, &CodePlace::address);
  std::vector<Address> addresses;
  addresses.reserve(listed.size());
  for (const ListedInstruction& each : listed) addresses.push_back(each.address);
  for (std::size_t i = 0; const std::optional<SourcePlace>& place : file.source_lines(addresses)) {
    if (place) listed[i].file = place->file;
    if (place) listed[i].line = place->line;
    ++i;
  }
}

}  // namespace

std::vector<ListedInstruction> list_hot_code(const ProfileResult& result,
                                             std::span<const FoundObject> found,
                                             std::vector<std::string>& warnings) {
  std::vector<ListedInstruction> listing;
  for (const auto& [object, wanted] : wanted_code(result, found)) {
    ProfiledBinary& file = *found[object].file;
    try {
      std::vector<ListedInstruction> listed = disassemble_wanted(wanted, file);
      add_source_lines(listed, file);
      std::ranges::move(listed, std::back_inserter(listing));
    } catch (const Error& error) {
      // Only warn, since the samples are useful even without a disassembly.
      if (error.kind() == ErrorKind::Interrupted) throw;
      add_new(warnings, {"there is no disassembly: " + error.failure().message});
    }
  }
  std::ranges::sort(listing, std::less<CodePlace>());
  return listing;
}

}  // namespace m1pmu
