// Functions with random prototypes, each of which makes as many loads as a checksum of its
// arguments says. M1PMU_PROTOTYPES sets how many there are.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>

#include "base/random.h"
#include "base/text.h"
#include "cli/code_on_simulator.h"

namespace m1pmu {
namespace {

class RandomFunction {
 public:
  explicit RandomFunction(std::uint64_t seed) : random_(seed) {
    std::vector<std::string> parameters;
    for (std::uint64_t index = 0, count = 1 + random_.below(14); index < count; ++index) {
      const std::string name = fmt::format("p{}", index);
      const auto [type, value] = draw(name, 0);
      parameters.push_back(fmt::format("{} {}", type, name));
      arguments += (index == 0 ? "" : ",") + value;
    }
    // With TIMES of 0 the same code makes only the loads that fetch its arguments.
    source = fmt::format(
        "volatile unsigned long times = TIMES;\n{}long f({}) {{\n  unsigned long sum = 0;\n{}  sum "
        "%= 251;\n  unsigned long left = sum * times;\n"
        "  __asm__ volatile(\"cbz %0, 2f; 1: ldr x10, [sp]; sub %0, %0, 1; cbnz %0, 1b; 2:\" : "
        "\"+r\"(left) :: \"x10\");\n"
        "  return sum;\n}}\n",
        types_, fmt::join(parameters, ", "), checks_);
    loads = sum_ % 251;
  }

  std::string source;
  std::string arguments;
  std::uint64_t loads = 0;

 private:
  using Drawn = std::pair<std::string, std::string>;  // a type, and a value for --args

  template <typename Items>
  auto pick(const Items& items) {
    return items[random_.below(items.size())];
  }

  void check(const std::string& expression, std::int64_t value) {
    checks_ += fmt::format("  sum = sum * 31 + (long)({});\n", expression);
    sum_ = sum_ * 31 + value;
  }

  std::string number(const std::string& type, const std::string& place) {
    const bool is_real = type == "float" || type == "double" || type == "long double";
    auto value = static_cast<std::int64_t>(random_.below(type == "_Bool" ? 2 : 100));
    if (!type.starts_with("unsigned") && type != "_Bool" && random_.below(3) == 0) value = -value;
    if (type.ends_with("long") || type == "__int128") value *= 1'000'000'007;
    const bool halved = is_real && random_.below(2) == 0;
    check(halved ? place + " * 2" : place, value);
    if (halved)
      return fmt::format("{:.1f}{}", static_cast<double>(value) / 2,
                         random_.below(2) == 0 ? "f" : "");
    return fmt::format("{}{}", value, std::abs(value) < 100 && random_.below(4) == 0 ? ".0" : "");
  }

  std::string define(const std::string& before, const std::string& after = "") {
    std::string name = fmt::format("T{}", ++defined_);
    types_ += fmt::format("typedef {} {} {};\n", before, name, after);
    return name;
  }

  Drawn draw_vector(const std::string& place) {
    const auto [lane, bytes] = pick(std::array{std::pair("float", 4), std::pair("double", 8),
                                               std::pair("int", 4), std::pair("unsigned char", 1)});
    const int size = pick(std::array{8, 16, 16, 32});
    std::vector<std::string> values;
    values.reserve(size / bytes);
    for (int index = 0; index < size / bytes; ++index)
      values.push_back(number(lane, fmt::format("{}[{}]", place, index)));
    return {define(lane, fmt::format("__attribute__((vector_size({})))", size)),
            fmt::format("{{{}}}", fmt::join(values, ","))};
  }

  // Half are of one kind of number, as those are that go in vector registers.
  Drawn draw_struct(const std::string& place, int depth) {
    const std::string only = random_.below(2) == 0 ? pick(std::array{"float", "double"}) : "";
    std::string members;
    std::vector<std::string> values;
    for (std::uint64_t index = 0, count = 1 + random_.below(5); index < count; ++index) {
      const std::string member = fmt::format("{}.m{}", place, index);
      if (only.empty() && random_.below(6) == 0) {
        members += fmt::format("int m{} : {}; ", index, 8 + random_.below(20));
        values.push_back(number("int", member));
      } else if (random_.below(6) == 0) {
        const std::string type = only.empty() ? "short" : only;
        members += fmt::format("{} m{}[2]; ", type, index);
        const std::string first = number(type, member + "[0]");
        values.push_back(fmt::format("{{{},{}}}", first, number(type, member + "[1]")));
      } else {
        const auto [type, value] =
            only.empty() ? draw(member, depth + 1) : Drawn{only, number(only, member)};
        members += fmt::format("{} m{}; ", type, index);
        values.push_back(value);
      }
    }
    return {define("struct { " + members + "}"), fmt::format("{{{}}}", fmt::join(values, ","))};
  }

  Drawn draw(const std::string& place, int depth) {
    const std::uint64_t kind = random_.below(depth < 2 ? 12 : 10);
    if (kind >= 10) return draw_struct(place, depth);
    if (kind == 9) return draw_vector(place);
    if (kind == 8) {
      const std::uint64_t offset = random_.below(100);
      check("(unsigned long)" + place + " % 4096", static_cast<std::int64_t>(offset));
      return {"const void *", fmt::format("mem+{}", offset)};
    }
    if (kind == 7) {
      const auto letter = static_cast<char>('a' + random_.below(26));
      check(place + "[1]", letter);
      return {"const char *", fmt::format("\",{}\"", letter)};
    }
    const std::string type = pick(std::array{
        "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long",
        "unsigned long", "_Bool", "__int128", "float", "double", "float", "double", "long double"});
    return {type, number(type, place)};
  }

  Random random_;
  std::string types_;
  int defined_ = 0;
  std::string checks_;
  std::uint64_t sum_ = 0;
};

// The compiler's index in test_compilers(), and whether the function comes as an object file.
class RandomPrototypes : public CodeOnSimulator,
                         public testing::WithParamInterface<std::tuple<int, bool>> {};

TEST_P(RandomPrototypes, MakeTheirKnownLoads) {
  const char* asked = std::getenv("M1PMU_PROTOTYPES");
  const std::uint64_t functions = asked != nullptr ? parse_unsigned(asked).value() : 6;
  const auto [compiler, as_object] = GetParam();
  for (std::uint64_t seed = 0; seed < functions; ++seed) {
    const RandomFunction function(
        asked != nullptr ? seed : seed + 10 * (2 * compiler + (as_object ? 1 : 0)));
    SCOPED_TRACE(function.source + function.arguments);
    std::vector<double> loads;
    for (const char* times : {"0", "1"}) {
      std::string input =
          scratch_.write("f.c", fmt::format("#define TIMES {}\n{}", times, function.source));
      std::vector<std::string> command = test_compilers().at(compiler);
      command.insert(command.end(),
                     {seed % 2 == 0 ? "-gdwarf-4" : "-gdwarf-5", "-w", "-Wno-psabi"});
      if (as_object) input = compile_to(command, input, "-O2", scratch_.path("f.o"));
      const nlohmann::json counted =
          result(run("measure", {input, "--cc", command[0], "--args", function.arguments,
                                 "--memory", "4096", "--samples", "1", "-e", "inst_int_ld"}));
      EXPECT_EQ(counted.at("returned"), function.loads);
      loads.push_back(counted.at("events").at(0).at("value"));
    }
    EXPECT_EQ(loads[1] - loads[0], function.loads);
  }
}

INSTANTIATE_TEST_SUITE_P(Compilers, RandomPrototypes,
                         testing::Combine(testing::Values(0, 1), testing::Bool()));

}  // namespace
}  // namespace m1pmu
