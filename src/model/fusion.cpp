#include "model/fusion.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace m1pmu {
namespace {

// In the order of Dependence.
constexpr std::array<std::string_view, 3> kLinkSuffixes = {"", "/reads", "/any"};

}  // namespace

Dependence link_of(const Instruction& first, const Instruction& second) {
  Dependence link = Dependence::Any;
  for (const Register result : first.writes) {
    if (!second.reads.contains(result)) continue;
    const bool alone = std::ranges::all_of(second.writes, [&](Register written) {
      return written == result || written == Register::flags();
    });
    if (alone || result == Register::flags()) return Dependence::Consumes;
    link = Dependence::Reads;
  }
  return link;
}

std::string to_string(const std::vector<Follower>& followers) {
  std::string text;
  for (const Follower& follower : followers) {
    text.append(text.empty() ? "" : ",").append(to_string(follower.selector));
    text += kLinkSuffixes.at(static_cast<std::size_t>(follower.link));
  }
  return text.empty() ? "none" : text;
}

std::optional<std::vector<Follower>> parse_followers(std::string_view text) {
  std::vector<Follower> followers;
  if (text == "none") return followers;
  for (const std::string_view word : split(text, ',')) {
    const std::size_t slash = std::min(word.find('/'), word.size());
    const std::optional<Selector> selector = parse_selector(word.substr(0, slash));
    const auto* const suffix = std::ranges::find(kLinkSuffixes, word.substr(slash));
    if (!selector || suffix == kLinkSuffixes.end()) return std::nullopt;
    followers.push_back({*selector, static_cast<Dependence>(suffix - kLinkSuffixes.begin())});
  }
  return followers;
}

}  // namespace m1pmu
