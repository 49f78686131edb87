#include "import/llvm/llvm_mc.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <unordered_map>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "host/process.h"
#include "import/llvm/sample_words.h"
#include "isa/instruction.h"

namespace m1pmu {
namespace {

constexpr unsigned kOldestLlvm = 14;
constexpr unsigned kNewestLlvmSought = 40;
constexpr std::string_view kLlvmMcRemedy =
    "install LLVM (the package llvm, or llvm-19), or set M1PMU_LLVM_MC to its llvm-mc";
// The extensions are listed because LLVM 14 has no "+all".
constexpr std::string_view kLlvmExtensions = "+v8.8a,+fullfp16,+fp16fml,+aes,+sha2,+sha3";

constexpr std::array kRegisterFields = {RegisterField::D, RegisterField::N, RegisterField::M,
                                        RegisterField::A};

// The word that follows `mark`; empty if there is none.
std::string_view word_after(std::string_view text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + mark.size());
  return text.substr(0, text.find_first_of(" >]\n"));
}

unsigned major_version(const LlvmMc& tool) {
  return parse_unsigned(split(tool.version, '.').front()).value_or(0);
}

LlvmMc with_version(const std::filesystem::path& program) {
  const ProcessResult result = run_process({program, "--version"});
  const std::string_view version = word_after(result.out, "LLVM version ");
  return {program, std::string(version.substr(0, version.find_first_not_of("0123456789.")))};
}

[[noreturn]] void throw_unusable(const LlvmMc& tool, std::string_view seen) {
  throw Error(ErrorKind::Command, fmt::format("{}; {}", seen, kLlvmMcRemedy), tool.program);
}

// The word from its bytes in memory order, as in "0x20,0x0c,0x02,0x9b".
std::uint32_t word_of_bytes(std::string_view text) {
  std::uint32_t word = 0;
  for (const std::string_view byte : split(text, ',')) {
    word = word >> 8 | parse_hex(byte).value_or(0) << 24;
  }
  return word;
}

// The export uses LLVM 19's opcode names. Some differ from LLVM 14's: SQRDMLAHi16_indexed became
// SQRDMLAHv1i16_indexed.
std::string with_current_name(std::string_view name) {
  std::string opcode(name);
  if (opcode.starts_with("SQRDMLAHi") || opcode.starts_with("SQRDMLSHi")) {
    opcode.insert(opcode.find('i'), "v1");
  }
  return opcode;
}

// A line that gives an encoding is followed by one for the opcode, and one for each operand.
std::vector<LlvmDisassembly> parse_disassembly(std::string_view text) {
  std::vector<LlvmDisassembly> found;
  for (const std::string_view line : split(text, '\n')) {
    if (const auto bytes = word_after(line, "encoding: ["); !bytes.empty()) {
      found.push_back({.instruction = {word_of_bytes(bytes)}});
    } else if (found.empty()) {
      continue;
    } else if (const auto number = word_after(line, "<MCInst #"); !number.empty()) {
      found.back().opcode = with_current_name(word_after(line, fmt::format("#{} ", number)));
    } else if (const auto operand = word_after(line, "<MCOperand "); !operand.empty()) {
      const std::string value(operand.substr(operand.find(':') + 1));
      const bool is_register = operand.starts_with("Reg:");
      // A register is hashed, because later versions print its name and earlier ones its number.
      found.back().instruction.operands.push_back(
          is_register ? static_cast<std::int64_t>(std::hash<std::string>()(value))
                      : std::strtoll(value.c_str(), nullptr, 10));
      found.back().is_register.push_back(is_register);
    }
  }
  return found;
}

bool is_opcode_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  });
}

// Changes the register in one field. An even number stays even, as the first of a register pair
// must.
std::uint32_t with_another_register(std::uint32_t word, RegisterField field) {
  return word ^ 2U << static_cast<unsigned>(field);
}

// Finds the field that each register operand comes from. llvm-mc does not say, so this changes each
// field in turn and sees which operand changes.
void find_fields(const LlvmMc& tool, LlvmOpcodes& opcodes) {
  std::vector<std::uint32_t> words;
  for (const auto& named : opcodes.by_name) {
    for (const RegisterField field : kRegisterFields) {
      words.push_back(with_another_register(named.second.samples.front().word, field));
    }
  }
  std::unordered_map<std::uint32_t, LlvmDisassembly> changed;
  for (LlvmDisassembly& each : llvm_disassemble(tool, words)) {
    changed[each.instruction.word] = std::move(each);
  }
  for (auto& [name, opcode] : opcodes.by_name) {
    const LlvmInstruction& usual = opcode.samples.front();
    opcode.fields.resize(usual.operands.size());
    for (const RegisterField field : kRegisterFields) {
      const LlvmDisassembly& other = changed[with_another_register(usual.word, field)];
      if (other.opcode != name) continue;
      for (std::size_t index = 0; index < usual.operands.size(); ++index) {
        const bool differs = other.instruction.operands.at(index) != usual.operands[index];
        if (differs && other.is_register[index]) opcode.fields[index] = field;
      }
    }
  }
}

}  // namespace

LlvmMc find_llvm_mc() {
  const char* chosen = std::getenv("M1PMU_LLVM_MC");
  const bool is_chosen = chosen != nullptr && *chosen != 0;
  const std::string name = is_chosen ? chosen : "llvm-mc";
  LlvmMc tool;
  if (const auto program = find_program(name)) tool = with_version(*program);
  for (unsigned major = kNewestLlvmSought; !is_chosen && major > major_version(tool); --major) {
    if (const auto program = find_program(fmt::format("llvm-mc-{}", major))) {
      tool = with_version(*program);
      break;
    }
  }
  if (tool.program.empty()) {
    throw_unusable(tool, quote(name) + " was not found, and LLVM's opcode names come from it");
  }
  if (major_version(tool) < kOldestLlvm) {
    throw_unusable(tool, fmt::format("this is not llvm-mc of LLVM {} or later", kOldestLlvm));
  }
  return tool;
}

std::vector<LlvmDisassembly> llvm_disassemble(const LlvmMc& tool,
                                              const std::vector<std::uint32_t>& words) {
  std::string bytes;
  for (const std::uint32_t word : words) {
    bytes +=
        fmt::format("{} {} {} {}\n", word & 0xff, word >> 8 & 0xff, word >> 16 & 0xff, word >> 24);
  }
  const TemporaryFolder folder;
  write_file(folder.path() / "words", bytes, IfExists::Refuse);
  const ProcessResult result = run_process(
      {tool.program, "--disassemble", "--show-encoding", "--show-inst", "--triple=aarch64",
       fmt::format("--mattr={}", kLlvmExtensions), folder.path() / "words"});
  std::vector<LlvmDisassembly> found = parse_disassembly(result.out);
  const bool named = std::ranges::all_of(found, is_opcode_name, &LlvmDisassembly::opcode);
  // The exit status is ignored, since later versions exit with 1 if any word is not an instruction.
  if (result.end != ProcessResult::End::Exited || found.empty() || !named) {
    throw_unusable(tool, "it did not disassemble AArch64, and said " + quote(trim(result.err)));
  }
  return found;
}

LlvmOpcodes read_llvm_opcodes(const LlvmMc& tool) {
  LlvmOpcodes opcodes{tool.version};
  for (LlvmDisassembly& each : llvm_disassemble(tool, sample_words())) {
    if (decode(each.instruction.word).kind == Kind::Unknown) continue;
    opcodes.by_name[each.opcode].samples.push_back(std::move(each.instruction));
  }
  // LLVM gives `sb` no scheduling class, so a model that listed it would make LLVM's own models
  // incomplete.
  opcodes.by_name.erase("SB");
  find_fields(tool, opcodes);
  return opcodes;
}

}  // namespace m1pmu
