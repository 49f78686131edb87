#include "snippet/harness/harness.h"

#include <algorithm>
#include <cstddef>

#include "base/error.h"
#include "isa/emitter.h"
#include "snippet/image/relocation.h"

namespace m1pmu {
namespace {

constexpr SystemRegister kNzcv{3, 3, 4, 2, 0};
constexpr SystemRegister kFpcr{3, 3, 4, 4, 0};
constexpr SystemRegister kFpsr{3, 3, 4, 4, 1};
constexpr SystemRegister kThreadPointer{3, 3, 13, 0, 2};

// Two scratch registers for the harness. They are caller-saved, and not among those of `//@ keep`.
struct HarnessRegisters {
  int mailbox = 16;
  int value = 0;

  explicit HarnessRegisters(const RegisterSet& kept) {
    constexpr int kUnsavedRegisters = 18;
    while (kept[value]) ++value;
    while (kept[mailbox] || mailbox == value) mailbox = (mailbox + 1) % kUnsavedRegisters;
  }
};

enum class CallerState { Save, Restore };

// Saves or restores everything that the calling convention and the C library expect to be
// preserved, so that a snippet may overwrite any register.
void emit_caller_state(Emitter& emit, HarnessRegisters own, CallerState direction) {
  const bool save = direction == CallerState::Save;
  std::uint64_t slot = offsetof(Mailbox, saved);
  const auto transfer = [&](int number) {
    save ? emit.store(number, own.mailbox, slot) : emit.load(number, own.mailbox, slot);
    slot += sizeof(std::uint64_t);
  };
  emit.move(own.mailbox, layout::kMailbox);
  for (int number = 18; number <= 30; ++number) transfer(number);
  for (int number = 8; number <= 15; ++number, slot += sizeof(std::uint64_t)) {
    save ? emit.store_double(number, own.mailbox, slot)
         : emit.load_double(number, own.mailbox, slot);
  }
  for (const SystemRegister system : {kFpcr, kThreadPointer}) {
    if (save) emit.mrs(own.value, system);
    transfer(own.value);
    if (!save) emit.msr(system, own.value);
  }
  if (save) emit.move_from_sp(own.value);
  transfer(own.value);
  if (!save) emit.move_to_sp(own.value);
}

// Writes every register that `//@ keep` does not name. On M1, instructions run more slowly if they
// read a register that the thread has never written.
void emit_initial_state(Emitter& emit, HarnessRegisters own, const RegisterSet& kept) {
  emit.move(own.value, layout::kStackPointer);
  emit.move_to_sp(own.value);
  emit.load(kSeedRegister, own.mailbox, offsetof(Mailbox, seed));
  emit.load(kChainRegister, own.mailbox, offsetof(Mailbox, chain_offset));
  emit.move(kMemoryRegister, layout::kMemory);
  for (int number = 0; number <= 30; ++number) {
    if (!kept[number] && (number < kChainRegister || number > kMemoryRegister))
      emit.move(number, 0);
  }
  for (int number = 0; number < 32; ++number) {
    if (!kept[Register::v(number).id]) emit.clear_vector(number);
  }
  emit.msr(kFpsr, own.value);
  emit.msr(kNzcv, own.value);
}

// Screens the words that a relocation changed. The first screening saw the code before it was
// linked, and a relocation can turn a word into any instruction.
void refuse_unsafe_patch(std::span<const std::uint32_t> from_patch) {
  constexpr std::size_t kMostWordsPatched = 3;  // an unaligned 8-byte patch touches three words
  const auto patched = from_patch.first(std::min(kMostWordsPatched, from_patch.size()));
  if (std::none_of(patched.begin(), patched.end(), writes_vendor_register)) return;
  throw Error(ErrorKind::Refused,
              "once linked, this writes one of Apple's own registers, which could hang the core; "
              "remove it");
}

class ProgramBuilder {
 public:
  ProgramBuilder(const ObjectCode& code, const LoopShape& loop, const std::string& file)
      : code_(code), loop_(loop), file_(file) {}

  Program build(Address base) && {
    program_.base = base;
    program_.body = code_[Piece::Body].words;
    if (code_.linked) {
      program_.linked = code_.linked;
      program_.base = code_.linked->base;
      program_.code = code_.linked->text.words;
    }
    // The larger of the two goes last, which keeps the start of `support` within the reach of
    // `adr`.
    if (code_[Piece::Support].bytes() > loop_.largest_copy_bytes * loop_.unroll) {
      emit_harness();
      place_support();
    } else {
      place_support();
      emit_harness();
    }
    for (std::size_t piece = 0; piece < kPieceCount; ++piece) link(static_cast<Piece>(piece));
    if (const std::optional<PiecePlace>& label = code_.on_fault) {
      program_.on_fault = {program_.base + placed(label->piece).offset + label->offset,
                           label->piece == Piece::Body};
    }
    return std::move(program_);
  }

 private:
  struct Placed {
    std::uint64_t offset = 0;
    std::uint64_t period = 0;
    std::uint64_t copies = 1;
  };

  Placed& placed(Piece piece) { return placed_.at(static_cast<std::size_t>(piece)); }

  void place(Piece piece, std::uint64_t copies = 1) {
    const PieceCode& code = code_[piece];
    emit_.pad(code.alignment);
    placed(piece) = {emit_.offset(), round_up(code.bytes(), code.alignment), copies};
    for (std::uint64_t copy = 0; copy < copies && !code.words.empty(); ++copy) {
      emit_.append(code.words);
      if (piece == Piece::Body) emit_.pad(code.alignment);
    }
    program_.line_spans.push_back({program_.base + placed(piece).offset,
                                   program_.base + emit_.offset(), placed(piece).period,
                                   code.lines});
  }

  // Pads with at least one zero word. Zero is an undefined instruction, so code that runs off its
  // end faults.
  void fence(std::uint64_t alignment) {
    program_.code.resize(round_up(emit_.offset() + kWordBytes, alignment) / kWordBytes);
  }

  void place_support() {
    const PieceCode& support = code_[Piece::Support];
    if (!support.words.empty() && emit_.offset() != 0) {
      fence(std::max(layout::kAlignment, support.alignment));
    }
    // Reserve room for what follows too, or the vector would copy a large support section again as
    // it grows.
    program_.code.reserve(program_.code.size() + support.words.size() + layout::kAlignment);
    place(Piece::Support);
    fence(kLineBytes);
  }

  void emit_harness() {
    place(Piece::Literals);
    fence(kLineBytes);
    program_.entry = program_.base + emit_.offset();
    emit_.bti_c();
    emit_caller_state(emit_, own_, CallerState::Save);
    emit_initial_state(emit_, own_, loop_.kept);
    place(Piece::Setup);
    if (loop_.calls) {
      place_optional_setup();
    } else {
      place(Piece::SideSetup);
    }
    emit_counted_loop();
    emit_return();
  }

  void emit_return() {
    emit_caller_state(emit_, own_, CallerState::Restore);
    emit_.ret();
  }

  // The side's set-up, with tests of the two flags in CallSlots that skip it or the body. A run
  // that skips the body still opens and closes the window, as the backend expects.
  void place_optional_setup() {
    const auto skip_if = [&](bool zero, std::uint64_t flag) {
      emit_.move(own_.mailbox, layout::kMailbox + offsetof(Mailbox, call));
      emit_.load(own_.mailbox, own_.mailbox, flag);
      return emit_.skip_if(zero, own_.mailbox);
    };
    const std::uint64_t past_setup = skip_if(false, offsetof(CallSlots, skips_setup));
    place(Piece::SideSetup);
    emit_.land(past_setup);
    const std::uint64_t to_body = skip_if(true, offsetof(CallSlots, skips_body));
    emit_.append(loop_.window.open);
    emit_.append(loop_.window.close);
    emit_return();
    emit_.land(to_body);
  }

  void emit_counted_loop() {
    Words opening;
    Emitter open(opening);
    open.dsb_ish();  // finish the set-up's stores before counting starts
    open.append(loop_.window.open);
    const bool loops = loop_.iterations > 1;
    if (loops) open.move(loop_.counter, loop_.iterations);
    // Align the top of the loop. The padding goes before the window opens, where it is not counted.
    emit_.pad(std::max(kLineBytes, code_[Piece::Body].alignment), open.offset());
    emit_.append(opening);

    const std::uint64_t top = emit_.offset();
    place(Piece::Body, loop_.unroll);
    program_.first_copy = program_.base + top;
    program_.second_copy = program_.first_copy + placed(Piece::Body).period;
    program_.end_of_copies = program_.base + emit_.offset();
    if (loops) emit_branch_back(top);
    // Save the returned value, since closing the window overwrites x0.
    if (loop_.calls) emit_.copy(kSeedRegister, 0);
    emit_.append(loop_.window.close);
    if (!loop_.calls) return;
    emit_.move(own_.mailbox, layout::kMailbox + offsetof(Mailbox, call));
    emit_.store(kSeedRegister, own_.mailbox, offsetof(CallSlots, x0));
    emit_.store_double(0, own_.mailbox, offsetof(CallSlots, d0));
  }

  // The loop counts with `sub` and `cbnz`, which leave the snippet's flags alone.
  void emit_branch_back(std::uint64_t top) {
    emit_.decrement(loop_.counter);
    constexpr std::uint64_t kCompareBranchReach = kMiB;
    if (loop_.largest_copy_bytes * loop_.unroll < kCompareBranchReach) {
      emit_.cbnz(loop_.counter, top);
    } else {
      emit_.cbz(loop_.counter, emit_.offset() + 2 * kWordBytes);
      emit_.branch(top);
    }
  }

  // Applies a piece's relocations. Each copy of the body refers to its own labels, and the rest of
  // the code refers to those of the first copy.
  void link(Piece piece) {
    const Placed& from = placed(piece);
    const std::span words(program_.code);
    const std::span bytes = std::as_writable_bytes(words);
    for (const Relocation& relocation : code_[piece].relocations) {
      try {
        const std::uint64_t at = std::min(relocation.offset, code_[piece].bytes());
        for (std::uint64_t copy = 0; copy < from.copies; ++copy) {
          const std::uint64_t shift = copy * from.period;
          Address target = relocation.addend + (relocation.target == piece ? shift : 0);
          if (relocation.target) target += program_.base + placed(*relocation.target).offset;
          const std::uint64_t offset = from.offset + shift + at;
          apply_relocation(bytes.subspan(offset, code_[piece].bytes() - at), relocation.type,
                           program_.base + offset, target);
          const std::uint64_t words_left = code_[piece].words.size() - at / kWordBytes;
          refuse_unsafe_patch(words.subspan(offset / kWordBytes, words_left));
        }
      } catch (const Error& error) {
        throw Error(error.kind(), error.failure().message, file_,
                    code_[piece].lines.at(relocation.offset));
      }
    }
  }

  static constexpr std::uint64_t kLineBytes = 64;

  const ObjectCode& code_;
  const LoopShape& loop_;
  const std::string& file_;
  HarnessRegisters own_{loop_.kept};
  Program program_;
  Emitter emit_{program_.code};
  std::array<Placed, kPieceCount> placed_;
};

}  // namespace

std::uint64_t copy_bytes(const ObjectCode& code) {
  return round_up(code[Piece::Body].bytes(), code[Piece::Body].alignment);
}

Program build_program(const ObjectCode& code, const LoopShape& loop, Address base,
                      const std::string& file) {
  return ProgramBuilder(code, loop, file).build(base);
}

}  // namespace m1pmu
