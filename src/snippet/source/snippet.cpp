#include "snippet/source/snippet.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/amounts.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "isa/syntax.h"

namespace m1pmu {
namespace {

const std::vector<std::string>& directive_names() {
  static const std::vector<std::string> names = {
      "real",   "fake",  "both",   "setup", "support", "unroll",       "iterations", "memory",
      "expect", "param", "events", "does",  "keep",    "enter-kernel", "on-fault"};
  return names;
}

// Whether the word is a directive's name or a likely typo of one. The last three directives must
// match exactly, since ordinary words of comments resemble them: "@see", "@kernel", "@fault".
bool resembles_directive(std::string_view word) {
  static const std::vector<std::string> distinctive(directive_names().begin(),
                                                    directive_names().end() - 3);
  return std::ranges::count(directive_names(), to_lower(word)) != 0 ||
         !nearest(word, distinctive).empty();
}

struct Directive {
  std::string name;
  std::string_view argument;
};

// The first word, and the rest.
std::pair<std::string_view, std::string_view> split_first_word(std::string_view text) {
  text = trim(text);
  const std::size_t end = std::min(text.find_first_of(" \t"), text.size());
  return {text.substr(0, end), trim(text.substr(end))};
}

// Reads the text after "//" as a directive. With a space before the "@", only a directive's name or
// a likely typo of one counts, so that "// @author" stays a comment.
std::optional<Directive> directive_in(std::string_view comment) {
  const std::string_view text = trim(comment);
  if (!text.starts_with('@')) return std::nullopt;
  const auto [word, argument] = split_first_word(text.substr(1, text.find("//") - 1));
  if (!comment.starts_with('@') && !resembles_directive(word)) return std::nullopt;
  return Directive{to_lower(word), argument};
}

class SnippetParser {
 public:
  explicit SnippetParser(SnippetText source) {
    snippet_.name = std::move(source.name);
    snippet_.file = std::move(source.file);
    snippet_.text = std::move(source.text);
    snippet_.options = std::move(source.options);
    snippet_.settings = std::move(source.settings);
  }

  Snippet parse() && {
    for (const std::string_view line : split(snippet_.text, '\n')) {
      ++line_;
      read_line(line);
    }
    if (scanner_.in_block()) {
      line_ = block_comment_start_;
      fail("this '/*' is never closed, so the rest of the file would be ignored; add '*/'");
    }
    settle_sides();
    if (on_fault_) give_sides_their_label(*on_fault_);
    return std::move(snippet_);
  }

 private:
  [[noreturn]] void fail(std::string message) const {
    throw Error(ErrorKind::Syntax, std::move(message), snippet_.file, line_);
  }

  void read_line(std::string_view line) {
    if (line.find('\0') != std::string_view::npos) {
      fail("this is not text: it holds a zero byte; a snippet is assembly source");
    }
    const bool continues_comment = scanner_.in_block();
    if (!continues_comment) block_comment_start_ = line_;
    const LineParts parts = scanner_.divide(line);
    if (std::string_view comment = parts.line_comment; !comment.empty()) {
      comment.remove_prefix(std::min(comment.find_first_not_of('/'), comment.size()));
      const bool whole_line = !continues_comment && trim(line).starts_with("//");
      const std::optional<Directive> directive = directive_in(comment);
      if (directive && whole_line) return apply(*directive);
      if (directive && is_directive(directive->name)) {
        fail(fmt::format("'//@ {}' follows code; give it a line of its own", directive->name));
      }
      if (whole_line) return describe(trim(comment));
    }
    if (!continues_comment) refuse_lookalike(trim(line));
    for (const std::string_view piece : split_statements(parts.code)) {
      const std::string name = parse_statement(piece).mnemonic;
      if (name.starts_with(".if") || name == ".macro") ++open_conditions_;
      if (name == ".endif" || name == ".endm") --open_conditions_;
    }
    if (!trim(line).empty()) section_->push_back({line_, std::string(line)});
  }

  // The assembler takes "#if 0" and "#@ fake" for comments, and would run the code below them.
  void refuse_lookalike(std::string_view line) const {
    const std::string_view first = split_first_word(line).first;
    if (first == "#if" || first == "#ifdef" || first == "#ifndef") {
      fail(fmt::format(
          "{} needs the C preprocessor, which runs only on .S files; write '.{}' and '.endif'",
          quote(first), first.substr(1)));
    }
    const std::size_t at = line.find_first_not_of("#;/* \t");
    // A directive that keeps its "//" was commented out on purpose.
    if (at == std::string_view::npos || line.find("//") < at) return;
    const std::optional<Directive> directive = directive_in(line.substr(at));
    if (directive && is_directive(directive->name)) {
      fail(fmt::format("{} looks like a directive; write '//@ {}'", quote(line), directive->name));
    }
  }

  static bool is_directive(const std::string& name) {
    return std::count(directive_names().begin(), directive_names().end(), name) != 0;
  }

  // Adds a line to the description, which is the file's first comment. That ends at the first line
  // without comment text.
  void describe(std::string_view comment) {
    if (comment.empty() || comment.starts_with("SPDX-")) return;
    if (snippet_.description.empty()) {
      snippet_.description = comment;
    } else if (line_ == description_end_ + 1) {
      snippet_.description += fmt::format(" {}", comment);
    } else {
      return;
    }
    description_end_ = line_;
  }

  void apply(const Directive& directive) {
    const std::string& name = directive.name;
    if (!is_directive(name)) {
      fail(fmt::format("{} is not a directive; they are {}.{}", quote(name),
                       fmt::join(directive_names(), ", "), did_you_mean(name, directive_names())));
    }
    if (open_conditions_ > 0) {
      fail(
          fmt::format("'//@ {}' stands inside '.if' or '.macro', which cannot switch it off; move "
                      "it out, or close that block",
                      name));
    }
    if (starts_body("//@ " + name)) return start_section(directive);
    if (name == "enter-kernel") {
      if (!directive.argument.empty()) fail("'//@ enter-kernel' takes no value");
      snippet_.enters_kernel = true;
      return;
    }
    if (directive.argument.empty()) fail(fmt::format("'//@ {}' needs a value", name));
    const SourceLine argument{line_, std::string(directive.argument)};
    if (name == "param") return add_parameter(directive.argument);
    if (name == "does") return add_amounts(directive.argument);
    if (name == "keep") return keep_registers(directive.argument);
    claim(name);
    if (name == "on-fault") set_on_fault(directive.argument);
    if (name == "unroll") snippet_.unroll = argument;
    if (name == "iterations") snippet_.iterations = argument;
    if (name == "events") snippet_.events = argument;
    if (name == "memory") set_memory(directive.argument);
    if (name == "expect") set_expect(directive.argument);
  }

  void claim(const std::string& directive) {
    const auto [first, fresh] = seen_.emplace(directive, line_);
    if (fresh) return;
    fail(fmt::format("{} is on line {} already; keep one", quote("//@ " + directive),
                     first->second));
  }

  void start_section(const Directive& directive) {
    const std::string name(trim(directive.name + " " + to_lower(directive.argument)));
    const std::map<std::string, Section*> sections = {
        {"real", &snippet_.real.body}, {"both", &snippet_.real.body},
        {"fake", &fake_.body},         {"setup", &snippet_.setup},
        {"setup fake", &fake_.setup},  {"setup real", &snippet_.real.setup},
        {"support", &snippet_.support}};
    const auto found = sections.find(name);
    if (found == sections.end()) {
      fail(fmt::format("{} cannot follow '//@ {}'; code starts on the next line",
                       quote(directive.argument), directive.name));
    }
    claim(name);
    if (seen_.contains("both") && (seen_.contains("real") || seen_.contains("fake"))) {
      fail("'both' is the one body of both sides, so it cannot stand with 'real' or 'fake'");
    }
    section_ = found->second;
  }

  void add_amounts(std::string_view argument) {
    const std::string side = to_lower(split_words(argument).front());
    if (side == "real" || side == "fake") argument = trim(argument.substr(side.size()));
    try {
      if (parse_amounts(argument).empty()) fail("'//@ does' needs an amount, such as load_miss=1");
    } catch (const Error& error) {
      fail(error.failure().message);
    }
    const auto add = [&](std::string& does) { does.append(does.empty() ? "" : " ") += argument; };
    if (side != "fake") add(snippet_.real.does);
    if (side != "real") add(fake_.does);
  }

  void keep_registers(std::string_view argument) {
    std::string list(argument);
    std::ranges::replace(list, ',', ' ');
    if (trim(list).empty()) fail("'//@ keep' needs a register");
    for (const std::string_view name : split_words(list)) {
      const std::optional<Register> which = register_named(name);
      if (!which) {
        fail(
            fmt::format("{} is not a register that can be kept; list some of x0 to x30 and v0 to "
                        "v31, as in '//@ keep x5, v3'",
                        quote(name)));
      }
      if (which->id >= kChainRegister && which->id <= kMemoryRegister) {
        fail(
            fmt::format("{} cannot be kept, since x26 to x28 bring a run its memory and its random "
                        "numbers; use another register",
                        quote(name)));
      }
      snippet_.kept.set(which->id);
    }
    // The harness needs two scratch registers before it has saved the caller's, and only x0 to x17
    // may be overwritten then.
    if ((~snippet_.kept & RegisterSet(0x3ffff)).count() < 2) {
      fail("the harness needs two of x0 to x17; keep fewer");
    }
  }

  void set_on_fault(std::string_view label) {
    const bool numeric = std::isdigit(static_cast<unsigned char>(label.front())) != 0;
    if (label.ends_with(':') || (numeric && label.ends_with('f'))) label.remove_suffix(1);
    if (label.empty() || label == "." || leading_name(label) != label ||
        (numeric && !parse_unsigned(label))) {
      fail(fmt::format("{} is not a label; name one of the body, as in '//@ on-fault next'",
                       quote(label)));
    }
    on_fault_ = {line_, std::string(label)};
  }

  // If only one side's body has the label, the other side expects no fault. If neither shows it, a
  // macro or the support code may define it, so both sides get it and it is checked after assembly.
  void give_sides_their_label(const SourceLine& label) {
    const auto defines_it = [&](const SideSource& side) {
      return std::ranges::any_of(one_statement_a_line(side.body), [&](const SourceLine& line) {
        return std::ranges::count(parse_statement(line.text).labels, label.text) != 0;
      });
    };
    const bool in_real = defines_it(snippet_.real);
    const bool in_fake = snippet_.fake && defines_it(*snippet_.fake);
    if (!in_real && !in_fake && parse_unsigned(label.text)) {
      line_ = label.number;
      fail(fmt::format("the body has no label {}", quote(label.text + ':')));
    }
    if (in_real || !in_fake) snippet_.real.on_fault = label;
    if (snippet_.fake && (in_fake || !in_real)) snippet_.fake->on_fault = label;
  }

  void set_memory(std::string_view argument) {
    std::string_view size = argument;
    for (const std::string_view word : split_words(argument)) {
      const std::string fill = to_lower(word);
      if (word.data() == argument.data()) continue;
      if (fill != "zero" && fill != "random" && fill != "chain") continue;
      size = trim(argument.substr(0, word.data() - argument.data()));
      const std::string_view stride = trim(argument.substr(word.end() - argument.begin()));
      if (stride.empty() == (fill == "chain")) {
        fail("write '//@ memory SIZE', then zero, random or chain STRIDE");
      }
      if (fill == "random") snippet_.memory_fill = MemoryFill::Random;
      if (fill == "chain") {
        snippet_.memory_fill = MemoryFill::Chain;
        snippet_.chain_stride = {line_, std::string(stride)};
      }
      break;
    }
    snippet_.memory_size = {line_, std::string(size)};
  }

  void set_expect(std::string_view argument) {
    constexpr double kLeast = 1e-9;
    constexpr double kMost = 1e9;
    const std::size_t slash = argument.find('/');
    std::optional<double> rate = parse_real(trim(argument.substr(0, slash)));
    if (rate && slash != std::string_view::npos) {
      const double divisor = parse_real(trim(argument.substr(slash + 1))).value_or(0);
      rate = divisor > 0 ? *rate / divisor : 0;
    }
    if (!rate || *rate < kLeast || *rate > kMost) {
      fail(fmt::format("{} is not a rate; write a number above 0, such as 0.5 or 7/8",
                       quote(argument)));
    }
    snippet_.expect = *rate;
  }

  void add_parameter(std::string_view argument) {
    const std::size_t equals = argument.find('=');
    const std::string_view name = trim(argument.substr(0, equals));
    if (equals == std::string_view::npos || !is_symbol_name(name)) {
      fail(fmt::format("{} is not NAME=VALUE or NAME=VALUE LO:HI:STEP", quote(argument)));
    }
    if (to_upper(name) == "PAGE") fail("PAGE is the page size; give the parameter another name");
    if (snippet_.parameters.size() >= limits::kParameters) {
      fail(fmt::format("a snippet has {} parameters at most", limits::kParameters));
    }
    claim("param " + to_upper(name));
    Parameter parameter{std::string(name), {line_, std::string(trim(argument.substr(equals + 1)))}};
    std::string& value = parameter.value.text;
    if (const std::size_t colon = value.find(':'); colon != std::string::npos) {
      const std::size_t gap = value.find_last_of(" \t", colon);
      if (gap == std::string::npos) fail("a value must come before the range: N=64 16:512:16");
      parameter.range = {line_, value.substr(gap + 1)};
      value.resize(gap);
    }
    snippet_.parameters.push_back(std::move(parameter));
  }

  void settle_sides() {
    const bool has_real = seen_.contains("real") || seen_.contains("both");
    const auto require = [&](const std::string& section, bool needed, const char* message) {
      if (!seen_.contains(section) || needed) return;
      line_ = seen_.at(section);
      fail(message);
    };
    for (const char* section : {"fake", "setup", "setup real", "support"}) {
      require(section, has_real, "the file has sections but no body; add '//@ real'");
    }
    if (seen_.contains("both")) fake_.body = snippet_.real.body;
    const bool has_fake = seen_.contains("fake") || seen_.contains("both");
    require("setup fake", has_fake, "there is no fake side to set up; add '//@ fake'");
    if (has_fake) snippet_.fake = std::move(fake_);
    if (!has_real) snippet_.real.body = std::exchange(snippet_.preamble, {});
  }

  Snippet snippet_;
  SideSource fake_;
  std::optional<SourceLine> on_fault_;
  Section* section_ = &snippet_.preamble;
  std::map<std::string, int> seen_;  // each directive's line
  int line_ = 0;
  int description_end_ = 0;
  CommentScanner scanner_;
  int block_comment_start_ = 0;
  int open_conditions_ = 0;  // how many .if and .macro blocks are open
};

}  // namespace

const Parameter* Snippet::find_parameter(std::string_view wanted) const {
  const auto found = std::find_if(parameters.begin(), parameters.end(), [&](const Parameter& each) {
    return to_lower(each.name) == to_lower(wanted);
  });
  return found == parameters.end() ? nullptr : &*found;
}

Snippet parse_plain_snippet(SnippetText source) { return SnippetParser(std::move(source)).parse(); }

std::string directive_on(std::string_view line) {
  line = trim(line);
  if (!line.starts_with("//")) return {};
  line.remove_prefix(std::min(line.find_first_not_of('/'), line.size()));
  return directive_in(line).value_or(Directive{}).name;
}

std::optional<bool> starts_body(std::string_view line) {
  const std::string name = directive_on(line);
  if (name == "real" || name == "fake" || name == "both") return true;
  return name == "setup" || name == "support" ? std::optional(false) : std::nullopt;
}

Section one_statement_a_line(const Section& section) {
  Section statements;
  CommentScanner scanner;
  for (const SourceLine& line : section) {
    const std::string code = scanner.divide(line.text).code;
    for (const std::string_view piece : split_statements(code)) {
      if (!trim(piece).empty()) statements.push_back({line.number, std::string(trim(piece))});
    }
  }
  return statements;
}

std::vector<Section*> Snippet::sections() {
  std::vector<Section*> all = {&preamble, &setup, &real.setup, &real.body, &support};
  if (fake) all.insert(all.end(), {&fake->setup, &fake->body});
  return all;
}

Snippet plain_snippet(const Snippet& snippet, const BuildRequest& request) {
  Snippet plain = snippet.front_end ? snippet.front_end(snippet, request) : snippet;
  plain.front_end = nullptr;
  return plain;
}

}  // namespace m1pmu
