#include "snippet/toolchain/runtime.h"

#include <algorithm>

#include "base/text.h"
#include "snippet/toolchain/tools.h"

namespace m1pmu {
namespace {

// The linker's script defines m1pmu.thread, m1pmu.heap and the ends of each list.
constexpr std::string_view kRuntimeText = R"(
    HWCAP = 0xb3f7fb  // the features that every Apple core has, as Linux's AT_HWCAP gives them
    .macro address reg, symbol; adrp \reg, \symbol; add \reg, \reg, :lo12:\symbol; .endm
    .macro optional reg, symbol
    .weak \symbol; adrp \reg, :got:\symbol; ldr \reg, [\reg, :got_lo12:\symbol]
    .endm
    .macro routine name, aliases:vararg
    .section .text.\name, "ax"; .balign 4
    .irp each, \name \aliases; .globl \each; \each:; .endr
    .endm
    .macro once flag
    .pushsection .bss.\flag, "aw"; \flag: .skip 1; .popsection
    address x0, \flag; ldrb w1, [x0]; cbz w1, 1f; ret
1:  mov w1, 1; strb w1, [x0]; stp x19, x30, [sp, -16]!
    .endm
    .macro call_each list
    address x19, \list\().begin
1:  address x0, \list\().end; cmp x19, x0; b.eq 2f
    ldr x1, [x19], 8; blr x1; b 1b
2:  ldp x19, x30, [sp], 16; ret
    .endm

    // With this there is always a thread-local block, at least 16 bytes above the thread pointer.
    .section .tdata, "awT"; .balign 16; .skip 16
    routine m1pmu.start
    address x0, m1pmu.thread; msr tpidr_el0, x0
    once m1pmu.started
    optional x1, _dl_hwcap; ldr x0, =HWCAP; cbz x1, 1f; str x0, [x1]
1:  optional x1, __ctype_init; cbz x1, 1f; blr x1
    // The library's own resolvers choose the version of memcpy and its kind.
1:  address x19, __rela_iplt_start
3:  address x0, __rela_iplt_end; cmp x19, x0; b.eq 4f
    ldr x0, =HWCAP; mov x1, 0; ldr x2, [x19, 16]; blr x2
    ldr x1, [x19], 24; str x0, [x1]; b 3b
    // A program builds std::locale::classic() as it starts, and not in the first use of a stream.
4:  optional x1, _ZNSt6locale7classicEv; cbz x1, 4f; blr x1
4:  call_each m1pmu.library_constructors

    routine m1pmu.construct
    once m1pmu.constructed
    call_each m1pmu.constructors

    // Blocks have a power of two of bytes, and each size has a list of free ones. The heap starts
    // with the bytes in use and the heads of those lists. Below each pointer stand its block's
    // address and its size's exponent. A new block takes the same instructions as a freed one, so
    // that a function's first call counts as its later ones do.
    routine malloc, _Znwm _Znam
    ldr x5, =HEAP; cmp x0, x5; b.hi 2f
    add x1, x0, 15; orr x1, x1, 31; clz x1, x1; mov x2, 64; sub x1, x2, x1
    address x2, m1pmu.heap; ldr x0, [x2, x1, lsl 3]; ldr x3, [x2]
    mov x4, 1; lsl x4, x4, x1; add x4, x4, x3; add x6, x2, x3; add x6, x6, 512 + 16
    cmp x0, 0; csel x0, x6, x0, eq; csel x4, x4, x3, eq; sub x5, x5, x4; tbnz x5, 63, 2f
    ldr x3, [x0]; csel x3, xzr, x3, eq; str x3, [x2, x1, lsl 3]
    str x4, [x2]; stp x0, x1, [x0, -16]; ret
2:  b m1pmu.heap_is_full
    routine free, _ZdlPv _ZdlPvm _ZdaPv _ZdaPvm
    cbz x0, 1f; ldp x0, x1, [x0, -16]; address x2, m1pmu.heap
    ldr x3, [x2, x1, lsl 3]; str x3, [x0]; str x0, [x2, x1, lsl 3]
1:  ret
    routine malloc_usable_size
    cbz x0, 1f; ldp x2, x1, [x0, -16]; mov x3, 1; lsl x3, x3, x1
    add x2, x2, x3; sub x0, x2, x0; sub x0, x0, 16
1:  ret
    routine aligned_alloc, memalign
    stp x0, x30, [sp, -16]!; adds x0, x0, x1; csinv x0, x0, xzr, cc; bl malloc
    ldp x1, x30, [sp], 16; ldp x2, x3, [x0, -16]
    // x4 becomes the alignment less 1. The block's address and exponent move up with the pointer.
    orr x1, x1, 16; clz x1, x1; mov x4, -1; lsr x4, x4, x1; lsr x4, x4, 1
    add x0, x0, x4; bic x0, x0, x4; stp x2, x3, [x0, -16]; ret
    routine posix_memalign
    stp x0, x30, [sp, -16]!; mov x0, x1; mov x1, x2; bl aligned_alloc
    ldp x1, x30, [sp], 16; str x0, [x1]; mov w0, 0; ret
    routine calloc
    umulh x2, x0, x1; mul x0, x0, x1; cmp x2, 0; csinv x0, x0, xzr, eq
    stp x0, x30, [sp, -16]!; bl malloc; ldp x1, x30, [sp], 16; mov x2, x0
1:  stp xzr, xzr, [x2], 16; subs x1, x1, 16; b.hi 1b; ret
    routine realloc
    stp x0, x1, [sp, -48]!; str x30, [sp, 32]; bl malloc_usable_size; str x0, [sp, 16]
    ldr x0, [sp, 8]; bl malloc; str x0, [sp, 24]
    ldp x1, x3, [sp]; cbz x1, 2f; ldr x2, [sp, 16]; cmp x2, x3; csel x2, x2, x3, lo
1:  ldp x3, x4, [x1], 16; stp x3, x4, [x0], 16; subs x2, x2, 16; b.hi 1b
    ldr x0, [sp]; bl free
2:  ldp x0, x30, [sp, 24]; add sp, sp, 48; ret
    // qsort asks for the size of a page and the number of pages.
    routine __sysconf; mov x0, 16384; ret

    // There is one thread, the process never exits, and nothing is printed.
    routine __cxa_guard_acquire; ldrb w0, [x0]; eor w0, w0, 1; ret
    routine __cxa_guard_release; mov w1, 1; strb w1, [x0]; ret
    routine pthread_once, __pthread_once
    ldr w2, [x0]; cbnz w2, 1f
    mov w2, 2; str w2, [x0]; str x30, [sp, -16]!; blr x1; ldr x30, [sp], 16
1:  mov w0, 0; ret
    routine __cxa_atexit, __cxa_thread_atexit _ZNSt8ios_base4InitC1Ev _ZNSt8ios_base4InitD1Ev
    mov w0, 0; ret
    .section .rodata.m1pmu.guard, "a"; .balign 8; .weak __stack_chk_guard, __dso_handle
__stack_chk_guard: __dso_handle: .quad 0x5a17c3e9d2b48f00
)";

}  // namespace

const std::string& runtime_object() {
  static const std::string bytes = [] {
    ToolRun run = run_assembler(kRuntimeText, {{"HEAP", kHeapBytes - kKiB}}, {});
    throw_first_error(run, "m1pmu's own routines");
    return std::move(run.output);
  }();
  return bytes;
}

bool is_stand_in(std::string_view symbol) {
  static const std::vector<std::string_view> names = split_words(
      "malloc free calloc realloc aligned_alloc posix_memalign malloc_usable_size "
      "__cxa_guard_acquire pthread_once");
  return std::ranges::count(names, symbol) != 0;
}

bool needs_operating_system(std::string_view symbol) {
  static const std::vector<std::string_view> names = split_words(
      "abort exit _exit _Exit raise __assert_fail __stack_chk_fail __chk_fail printf vprintf "
      "fprintf vfprintf __printf_chk __fprintf_chk puts putchar putc fputc fputs fwrite fflush "
      "perror fopen __cxa_allocate_exception __cxa_throw __cxa_rethrow __cxa_pure_virtual "
      "__cxa_guard_abort __gxx_personality_v0 _Unwind_Resume _ZSt9terminatev _ZSt4cout _ZSt4cerr");
  return std::ranges::count(names, symbol) != 0 ||
         (symbol.starts_with("_ZSt") && symbol.find("__throw_") != symbol.npos);
}

}  // namespace m1pmu
