#include "render/model/tablegen.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "model/provenance.h"

namespace m1pmu {
namespace {

// llvm-mca gives each resource one bit of 64.
constexpr std::size_t kMostLlvmResources = 63;
constexpr std::size_t kTablegenColumns = 100;

// LLVM's own classes, which its pseudo-instructions and the opcodes that m1pmu does not decode
// have. Each gets the cost of a typical opcode.
// clang-format off
constexpr auto kGenericWrites = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"WriteImm", "MOVKXi"},     {"WriteI", "ADDXri"},       {"WriteISReg", "ADDXrs"},
    {"WriteIEReg", "ADDXrx"},   {"WriteExtr", "EXTRXrri"},  {"WriteIS", "LSLVXr"},
    {"WriteID32", "UDIVWr"},    {"WriteID64", "UDIVXr"},    {"WriteIM32", "MADDWrrr"},
    {"WriteIM64", "MADDXrrr"},  {"WriteBr", "Bcc"},         {"WriteBrReg", "BR"},
    {"WriteLD", "LDRXui"},      {"WriteLDIdx", "LDRXroX"},  {"WriteST", "STRXui"},
    {"WriteSTP", "STPXi"},      {"WriteSTIdx", "STRXroX"},  {"WriteAdr", "ADDXri"},
    {"WriteSys", "MRS"},        {"WriteBarrier", "DMB"},    {"WriteHint", "HINT"},
    {"WriteF", "FADDDrr"},      {"WriteFCmp", "FCMPDrr"},   {"WriteFCvt", "FCVTSDr"},
    {"WriteFCopy", "FMOVXDr"},  {"WriteFImm", "FMOVDi"},    {"WriteFMul", "FMULDrr"},
    {"WriteFDiv", "FDIVDrr"},   {"WriteVd", "ADDv2i32"},    {"WriteVq", "ADDv4i32"},
    {"WriteVLD", "LDRQui"},     {"WriteVST", "STRQui"},     {"WriteAtomic", "LDADDX"},
});
// clang-format on
constexpr std::array kGenericReads = {"ReadI",   "ReadISReg",  "ReadIEReg", "ReadExtrHi",
                                      "ReadID",  "ReadIM",     "ReadIMA",   "ReadST",
                                      "ReadVLD", "ReadAdrBase"};

// LLVM 19 gives ldapr no scheduling class. Once one model lists it, llvm-tblgen requires it in
// every model that declares itself complete, so this marks it as unsupported in those. Compilers
// emit ldapr for atomic loads, so our model cannot leave it out.
constexpr std::string_view kKeepOtherModelsComplete = R"(
// LLVM's own models have no cost for ldapr, and must now say so.
if !and(!empty(LDAPRX.SchedRW), !not(!exists<SchedWrite>("M1pmuNoLdaprCycloneModel"))) then {
  foreach Model = [A64FXModel, Ampere1BModel, CortexA53Model, CortexA57Model, CycloneModel,
                   ExynosM3Model, ExynosM4Model, ExynosM5Model, FalkorModel, KryoModel,
                   NeoverseN1Model, NeoverseN2Model, NeoverseV1Model, NeoverseV2Model, OryonModel,
                   ThunderX2T99Model, ThunderX3T110Model, ThunderXT8XModel, TSV110Model] in
  let SchedModel = Model in {
    def M1pmuNoLdapr#Model : SchedWriteRes<[]> { let Unsupported = 1; }
    def : InstRW<[!cast<SchedWrite>("M1pmuNoLdapr"#Model)],
                 (instrs LDAPRB, LDAPRH, LDAPRW, LDAPRX)>;
  }
}
)";

std::string_view instruction_set_of(const CoreModel& model) {
  if (model.chip == "m1") return "AppleA14";
  if (model.chip == "m2") return "AppleA15";
  return model.chip == "m3" ? "AppleA16" : "AppleM4";
}

// "m1pmu-m4-p" gives "M1pmuM4P".
std::string record_prefix(std::string_view cpu) {
  std::string prefix;
  for (const std::string_view part : split(cpu, '-')) {
    prefix += to_upper(part.substr(0, 1)).append(part.substr(1));
  }
  return prefix;
}

// Joins items with commas, starting at `column`, and wraps them onto indented lines.
std::string wrapped_list(const std::vector<std::string>& items, std::size_t column) {
  std::string text;
  for (const std::string& item : items) {
    const bool fits = column + item.size() + 5 <= kTablegenColumns;
    if (!text.empty()) text += fits ? ", " : ",\n    ";
    column = (fits || text.empty() ? column + 2 : 4) + item.size();
    text += item;
  }
  return text;
}

std::string tablegen_header(const CoreModel& model, const LlvmSchedule& schedule) {
  std::string text = fmt::format("// A scheduling model of the core {}, for -mcpu={}.\n",
                                 quote(model.name), llvm_cpu_name(model));
  text += fmt::format(
      "// Written by m1pmu " M1PMU_VERSION
      ", with the opcode names of LLVM {}.\n"
      "// Include it in llvm/lib/Target/AArch64/AArch64.td, after AArch64Processors.td.\n//\n",
      schedule.version);
  if (model.simulated()) {
    text += "// SIMULATED: it was built from simulated counts, and describes no real chip.\n";
  }
  text += fmt::format("// The core has {}.\n", printable(provenance_of(model).describe()));
  std::set<std::string> credits;
  for (const Figure& figure : model.figures) {
    const Origin& origin = figure.origin;
    if (origin.evidence == Evidence::Guessed || origin.by.empty()) continue;
    if (credits.empty()) text += "// Its sources:\n";
    if (credits.insert(origin.by).second) text += fmt::format("//   {}\n", printable(origin.by));
  }
  return text;
}

class TablegenWriter {
 public:
  TablegenWriter(const CoreModel& model, const LlvmSchedule& schedule)
      : model_(model),
        schedule_(schedule),
        config_(schedule.config),
        prefix_(record_prefix(llvm_cpu_name(model))) {}

  std::string write() {
    // Generate these first, because doing so fills in writes_ and reads_.
    std::string classes;
    for (const LlvmClass& each : schedule_.classes) classes += opcode_class(each);
    const std::string generic = generic_classes();
    return fmt::format(
        "{0}\n{1}\nlet SchedModel = {2}Model in {{\n\n{3}\n{4}\n"
        "// A write is named for its latency, its uops, and the pipes that it takes.\n{5}\n{6}\n"
        "{7}\n{8}\n}} // SchedModel = {2}Model\n\n{9}{10}",
        tablegen_header(model_, schedule_), machine_model(), prefix_, resources(), buffers(),
        definitions(writes_), definitions(reads_), generic, classes, processor(),
        kKeepOtherModelsComplete);
  }

 private:
  using Definitions = std::map<std::string, std::string>;

  static std::string definitions(const Definitions& bodies) {
    std::string text;
    for (const auto& [name, body] : bodies) text += fmt::format("def {} : {}\n", name, body);
    return text;
  }

  std::string machine_model() const {
    return fmt::format(
        "def {0}Model : SchedMachineModel {{\n"
        "  let IssueWidth = {1};\n"
        "  let MicroOpBufferSize = {2};\n"
        "  let LoadLatency = {3};\n"
        "  let MispredictPenalty = {4};\n"
        "  let CompleteModel = 0;\n"
        "  list<Predicate> UnsupportedFeatures = !listconcat(SVEUnsupported.F, SMEUnsupported.F);\n"
        "}}\n\n"
        "// An operand may be a symbol or a frame index, so these check its kind first.\n"
        "class {0}IsConstant<int Op, int Value>\n"
        "    : CheckAll<[CheckIsImmOperand<Op>, CheckImmOperand<Op, Value>]>;\n"
        "class {0}IsRegister31<int Op>\n"
        "    : CheckAll<[CheckIsRegOperand<Op>,\n"
        "                CheckAny<!foreach(R, [XZR, WZR, SP, WSP], CheckRegOperand<Op, R>)>]>;\n",
        prefix_, config_.width,
        // At least 2, because LLVM takes a smaller buffer to mean an in-order core.
        std::max(2U, std::min(config_.renames, config_.reorder_groups * config_.group_uops)),
        usual_latency("LDRXui"), config_.mispredict_penalty);
  }

  unsigned usual_latency(std::string_view opcode) const {
    return schedule_.costs_of(opcode).usual.writes.front().latency;
  }

  // "m1-2,4" gives "M1to2and4".
  static std::string pipes_name(PipeMask pipes) {
    std::string name;
    for (const char letter : to_upper(pipes_text(pipes))) {
      name += letter == '-' ? "to" : letter == ',' ? "and" : std::string(1, letter);
    }
    return name;
  }

  std::vector<std::string> single_pipes(PipeMask pipes) const {
    std::vector<std::string> names;
    for (; pipes != 0; pipes &= pipes - 1) names.push_back(prefix_ + pipes_name(pipes & -pipes));
    return names;
  }

  std::string resources() const {
    std::array<PipeMask, kIssueUnitCount> units{};
    std::map<PipeMask, std::vector<std::string>> users;
    for (const PipeGroup& group : config_.costs.groups) {
      units.at(static_cast<std::size_t>(unit_of(group.pipes))) |= group.pipes;
      users[group.pipes].push_back(printable(group.name));
      for (PipeMask left = group.pipes; left != 0; left &= left - 1) users[left & -left];
    }
    for (const PipeMask unit : units) users[unit];
    users.erase(0);
    // The load queue, the store queue and the ordering of barriers take three more resources.
    if (users.size() + 3 > kMostLlvmResources) {
      throw Error(ErrorKind::Limit,
                  fmt::format("the core has {} pipes and groups of pipes, and llvm-mca holds {}; "
                              "give it fewer groups",
                              users.size(), kMostLlvmResources - 3),
                  model_.file);
    }
    const std::array schedulers = {config_.integer_scheduler,
                                   config_.load_store_scheduler + config_.load_store_dispatch,
                                   config_.simd_scheduler};
    std::string text = "// The pipes. The group of all a unit's pipes holds its scheduler.\n";
    // The map is sorted by mask, so each group is defined after the single pipes that it names.
    for (const auto& [pipes, names] : users) {
      const auto unit = static_cast<std::size_t>(unit_of(pipes));
      text += fmt::format(
          "def {}{} : {}{}{}{}\n", prefix_, pipes_name(pipes),
          std::has_single_bit(pipes)
              ? "ProcResource<1>"
              : fmt::format("ProcResGroup<[{}]>", wrapped_list(single_pipes(pipes), 45)),
          pipes == units.at(unit) ? fmt::format(" {{ let BufferSize = {}; }}", schedulers.at(unit))
                                  : ";",
          names.empty() ? "" : " // ", fmt::join(names, ", "));
    }
    return text + fmt::format(
                      "// Barriers and atomics hold this until the next of them may issue.\n"
                      "def {}Ordered : ProcResource<1>;\n",
                      prefix_);
  }

  std::string buffers() const {
    return fmt::format(
        "def {0}Loads : ProcResource<1> {{ let BufferSize = {1}; }}\n"
        "def {0}Stores : ProcResource<1> {{ let BufferSize = {2}; }}\n"
        "def {0}LoadQueue : LoadQueue<{0}Loads>;\n"
        "def {0}StoreQueue : StoreQueue<{0}Stores>;\n"
        "def {0}IntegerRegisters : RegisterFile<{3}, [GPR64all]>;\n"
        "def {0}VectorRegisters : RegisterFile<{4}, [FPR128]>;\n"
        "def {0}FlagRegisters : RegisterFile<{5}, [CCR]>;\n",
        prefix_, config_.load_queue, config_.store_queue, config_.integer_registers,
        config_.fp_registers, config_.flag_registers);
  }

  // `timing` has the uops and pipes that go with this write.
  std::string define_write(const LlvmWrite& write, const LlvmTiming& timing) {
    std::string name = fmt::format("{}Write_{}c_{}u", prefix_, write.latency, timing.uops);
    std::vector<std::string> taken;
    std::vector<unsigned> cycles;
    const auto take = [&](const std::string& resource, unsigned count) {
      name += count == 1 ? "_" + resource : fmt::format("_{}x{}", count, resource);
      taken.push_back(prefix_ + resource);
      cycles.push_back(count);
    };
    for (const auto& [pipes, count] : timing.pipe_cycles) take(pipes_name(pipes), count);
    if (timing.ordering_cycles != 0) take("Ordered", timing.ordering_cycles);

    std::string fields =
        fmt::format("let Latency = {}; let NumMicroOps = {};", write.latency, timing.uops);
    if (std::ranges::any_of(cycles, [](unsigned count) { return count != 1; })) {
      fields += fmt::format(" let ReleaseAtCycles = [{}];", fmt::join(cycles, ", "));
    }
    if (timing.maps_first) {
      name += "_First";
      fields += " let BeginGroup = 1;";
    }
    if (timing.maps_last) {
      name += "_Last";
      fields += " let EndGroup = 1;";
    }
    if (write.loads_pointer) pointer_writes_.insert(name += "_Pointer");
    writes_[name] = fmt::format("SchedWriteRes<[{}]> {{\n  {}\n}}", fmt::join(taken, ", "), fields);
    return name;
  }

  std::vector<std::string> define_writes(const LlvmTiming& timing) {
    std::vector<std::string> names;
    for (const LlvmWrite& write : timing.writes) {
      names.push_back(define_write(write, names.empty() ? timing : LlvmTiming{.uops = 0}));
    }
    return names;
  }

  std::vector<std::string> define_reads(const LlvmTiming& timing, std::size_t at_least = 0) {
    std::vector<std::string> names;
    for (const LlvmRead& read : timing.reads) {
      if (read.takes_pointer) {
        names.push_back(prefix_ + "ReadPointer");
      } else if (read.advance != 0) {
        names.push_back(fmt::format("{}ReadLate{}", prefix_, read.advance));
        reads_[names.back()] = fmt::format("SchedReadAdvance<{}>;", read.advance);
      } else {
        names.emplace_back("ReadDefault");
      }
    }
    names.resize(std::max(names.size(), at_least), "ReadDefault");
    return names;
  }

  std::string check(const OperandCheck& check) const {
    using enum OperandCheck::Is;
    if (check.is == Register31) return fmt::format("{}IsRegister31<{}>", prefix_, check.operand);
    return fmt::format("{}<{}, {}>",
                       check.is == Constant ? prefix_ + "IsConstant" : "CheckSameRegOperand",
                       check.operand, check.value);
  }

  std::string predicate(const LlvmVariant& variant) const {
    std::vector<std::string> cases;
    for (const std::vector<OperandCheck>& checks : variant.cases) {
      std::vector<std::string> all;
      all.reserve(checks.size());
      for (const OperandCheck& each : checks) all.push_back(check(each));
      cases.push_back(all.size() == 1 ? all.front()
                                      : fmt::format("CheckAll<[{}]>", fmt::join(all, ", ")));
    }
    return fmt::format("MCSchedPredicate<CheckAny<[\n    {}]>>;", wrapped_list(cases, 4));
  }

  // A variadic variant, which gives all the writes of an opcode or all its reads.
  template <typename Define>
  static std::string variant(const std::string& name, std::string_view kind, const LlvmCosts& costs,
                             const Define& define) {
    std::string text = fmt::format("def {0}_{1} : Sched{1}Variant<[\n", name, kind);
    for (std::size_t index = 0; index < costs.variants.size(); ++index) {
      text += fmt::format("    SchedVar<{}_Case{}, [{}]>,\n", name, index + 1,
                          fmt::join(define(costs.variants[index].timing), ", "));
    }
    return text + fmt::format("    SchedVar<NoSchedPred, [{}]>]> {{ let Variadic = 1; }}\n",
                              fmt::join(define(costs.usual), ", "));
  }

  std::string opcode_class(const LlvmClass& each) {
    const LlvmCosts& costs = each.costs;
    const std::string name = prefix_ + "_" + each.opcodes.front();
    std::vector<std::string> operands = define_writes(costs.usual);
    std::vector<std::string> reads = define_reads(costs.usual);
    std::string text;
    for (std::size_t index = 0; index < costs.variants.size(); ++index) {
      text +=
          fmt::format("def {}_Case{} : {}\n", name, index + 1, predicate(costs.variants[index]));
    }
    if (!costs.variants.empty()) {
      text += variant(name, "Write", costs,
                      [&](const LlvmTiming& timing) { return define_writes(timing); });
      operands = {name + "_Write"};
    }
    if (std::ranges::any_of(costs.variants, [&](const LlvmVariant& other) {
          return other.timing.reads != costs.usual.reads;
        })) {
      text += variant(name, "Read", costs,
                      [&](const LlvmTiming& timing) { return define_reads(timing, 1); });
      reads = {name + "_Read"};
    }
    operands.insert(operands.end(), reads.begin(), reads.end());
    return text + fmt::format("def : InstRW<[{}], (instrs\n    {})>;\n\n",
                              wrapped_list(operands, 14), wrapped_list(each.opcodes, 4));
  }

  std::string generic_classes() {
    std::string text =
        "// LLVM's own classes, for pseudo-instructions and opcodes that are not listed below.\n";
    const auto alias = [&](std::string_view generic, const std::string& write) {
      text += fmt::format("def : SchedAlias<{}, {}>;\n", generic, write);
    };
    for (const auto& [generic, opcode] : kGenericWrites) {
      alias(generic, define_writes(schedule_.costs_of(opcode).usual).front());
    }
    alias("WriteLDHi", define_writes(schedule_.costs_of("LDPXi").usual).back());
    text += "def : InstRW<[WriteI], (instrs COPY)>;\n";
    for (const char* generic : kGenericReads) {
      text += fmt::format("def : ReadAdvance<{}, 0>;\n", generic);
    }
    reads_[prefix_ + "ReadPointer"] =
        fmt::format("SchedReadAdvance<{}, [\n    {}]>;",
                    std::min(config_.pointer_lead, usual_latency("LDRXui") - 1),
                    wrapped_list({pointer_writes_.begin(), pointer_writes_.end()}, 4));
    return text;
  }

  std::string processor() const {
    return fmt::format("def : ProcessorModel<\"{}\", {}Model, ProcessorFeatures.{}, [\n    {}]>;\n",
                       llvm_cpu_name(model_), prefix_, instruction_set_of(model_),
                       wrapped_list(schedule_.features, 4));
  }

  const CoreModel& model_;
  const LlvmSchedule& schedule_;
  const CoreConfig& config_;
  std::string prefix_;  // of every record, so that one LLVM can have several cores
  Definitions writes_;
  Definitions reads_;
  std::set<std::string> pointer_writes_;
};

}  // namespace

std::string llvm_cpu_name(const CoreModel& model) {
  std::string name = "m1pmu-";
  for (const char letter : to_lower(model.name)) {
    if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9')) {
      name += letter;
    } else if (!name.ends_with('-')) {
      name += '-';
    }
  }
  if (name.ends_with('-')) name.pop_back();
  return name;
}

std::string render_tablegen(const CoreModel& model, const LlvmSchedule& schedule) {
  return TablegenWriter(model, schedule).write();
}

}  // namespace m1pmu
