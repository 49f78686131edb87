#include "snippet/functions/routines.h"

#include <fmt/format.h>

#include <array>

#include "snippet/object/toolchain.h"

namespace m1pmu {
namespace {

// The linker names `tls_offset` and `undefined_weak_function`.
constexpr std::string_view kRoutinesText = R"(
memmove: __memmove_chk:
    sub x3, x0, x1
    cmp x3, x2
    b.hs memcpy
1:  cmp x2, 16
    b.lo 2f
    sub x2, x2, 16
    ldr q0, [x1, x2]
    str q0, [x0, x2]
    b 1b
2:  cbz x2, 3f
    sub x2, x2, 1
    ldrb w3, [x1, x2]
    strb w3, [x0, x2]
    b 2b
3:  ret

    .balign 16
memcpy: __memcpy_chk:
    mov x3, x0
    subs x2, x2, 32
    b.lo 2f
1:  ldp q0, q1, [x1], 32
    stp q0, q1, [x3], 32
    subs x2, x2, 32
    b.hs 1b
2:  tbz x2, 4, 3f; ldr q0, [x1], 16; str q0, [x3], 16
3:  tbz x2, 3, 4f; ldr x4, [x1], 8; str x4, [x3], 8
4:  tbz x2, 2, 5f; ldr w4, [x1], 4; str w4, [x3], 4
5:  tbz x2, 1, 6f; ldrh w4, [x1], 2; strh w4, [x3], 2
6:  tbz x2, 0, 7f; ldrb w4, [x1]; strb w4, [x3]
7:  ret

bzero:
    mov x2, x1
    mov x1, 0
    .balign 16
memset: __memset_chk:
    dup v0.16b, w1
    mov x3, x0
    subs x2, x2, 32
    b.lo 2f
1:  stp q0, q0, [x3], 32
    subs x2, x2, 32
    b.hs 1b
2:  tbz x2, 4, 3f; str q0, [x3], 16
3:  tbz x2, 3, 4f; str d0, [x3], 8
4:  tbz x2, 2, 5f; str s0, [x3], 4
5:  tbz x2, 1, 6f; str h0, [x3], 2
6:  tbz x2, 0, 7f; str b0, [x3]
7:  ret

memcmp: bcmp:
    mov x3, x0
    mov w0, 0
1:  cmp x2, 8
    b.lo 2f
    ldr x4, [x3]
    ldr x5, [x1]
    cmp x4, x5
    b.ne 2f
    add x3, x3, 8
    add x1, x1, 8
    sub x2, x2, 8
    b 1b
2:  cbz x2, 3f
    ldrb w4, [x3], 1
    ldrb w5, [x1], 1
    sub x2, x2, 1
    subs w0, w4, w5
    b.eq 2b
3:  ret

memchr:
    and w1, w1, 255
1:  cbz x2, 2f
    ldrb w3, [x0], 1
    sub x2, x2, 1
    cmp w3, w1
    b.ne 1b
    sub x0, x0, 1
    ret
2:  mov x0, 0
    ret

strlen:
    add x1, x0, 1
1:  ldrb w2, [x0], 1
    cbnz w2, 1b
    sub x0, x0, x1
    ret

// Compilers do these inline, and call the library only to deal with a NaN.
sqrt: fsqrt d0, d0; ret
sqrtf: fsqrt s0, s0; ret
__muldc3: fmul d4, d0, d3; fmul d0, d0, d2; fmsub d0, d1, d3, d0; fmadd d1, d1, d2, d4; ret
__mulsc3: fmul s4, s0, s3; fmul s0, s0, s2; fmsub s0, s1, s3, s0; fmadd s1, s1, s2, s4; ret

// There is one thread, the process never exits, and nothing is printed.
__cxa_guard_acquire: ldrb w0, [x0]; eor w0, w0, 1; ret
__cxa_guard_release: mov w1, 1; strb w1, [x0]; ret
__cxa_atexit: __cxa_thread_atexit: _ZNSt8ios_base4InitC1Ev: _ZNSt8ios_base4InitD1Ev: mov w0, 0; ret
tls_offset: ldr x0, [x0, 8]; ret

// Correct code never comes to these.
.irp name, __stack_chk_fail, __cxa_pure_virtual, __cxa_guard_abort, _Unwind_Resume, undefined_weak_function
\name: brk 1; ret
.endr

    .section .rodata
    .balign 8
__stack_chk_guard: __dso_handle: .quad 0x5a17c3e9d2b48f00
    .text
)";

// GCC calls these for atomics unless it is told that the core has LSE, as all of Apple's do.
std::string outline_atomics() {
  using Spelling = std::pair<std::string_view, std::string_view>;  // in the name, in the mnemonic
  constexpr auto kOrders = std::to_array<Spelling>(
      {{"relax", ""}, {"acq", "a"}, {"rel", "l"}, {"acq_rel", "al"}, {"sync", "al"}});
  constexpr auto kSizes = std::to_array<Spelling>({{"1", "b"}, {"2", "h"}, {"4", ""}, {"8", ""}});
  std::string text;
  for (const auto& [order, ordering] : kOrders) {
    text += fmt::format("__aarch64_cas16_{}: casp{} x0, x1, x2, x3, [x4]; ret\n", order, ordering);
    for (const auto& [size, suffix] : kSizes) {
      for (const std::string_view name : {"cas", "swp", "ldadd", "ldclr", "ldeor", "ldset"}) {
        const int last = name == "cas" ? 1 : 0;
        text += fmt::format("__aarch64_{0}{1}_{2}: {0}{3}{4} {5}0, {5}{6}, [x{7}]; ret\n", name,
                            size, order, ordering, suffix, size == "8" ? 'x' : 'w', last, last + 1);
      }
    }
  }
  return text;
}

std::string assemble_routines() {
  const std::string name = "m1pmu's own routines";
  ToolRun run = run_assembler(std::string(kRoutinesText) + outline_atomics(), {}, {});
  throw_first_error(run, name);
  return std::move(run.output);
}

}  // namespace

const ElfObject& compiler_routines() {
  static const std::string bytes = assemble_routines();
  static const ElfObject object = parse_elf(bytes);
  return object;
}

bool stands_in_for_library(const std::string& routine) {
  for (const char* start : {"mem", "__mem", "bcmp", "bzero", "str", "__aarch64_"}) {
    if (routine.starts_with(start)) return true;
  }
  return false;
}

}  // namespace m1pmu
