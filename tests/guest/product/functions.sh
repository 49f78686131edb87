# shellcheck shell=sh disable=SC2154
# A function of an object file runs on real mappings, with its callees, constants and data.
# shellcheck source=tests/guest/product/helpers.inc
. /tests/product/helpers.inc
only_cpu 1
load_module

# `sum` has 17 + 4n instructions before its ret, with those of `scale`. It traps on a wrong value.
cat >sum.s <<'SOURCE'
    .globl sum, spoil, factor
    .type sum, %function
sum:
    stp x29, x30, [sp, -16]!
    mov x2, 0
1:  ldr x3, [x0], 8
    add x2, x2, x3
    subs x1, x1, 1
    b.ne 1b
    bl scale
    mrs x4, tpidr_el0
    add x4, x4, :tprel_lo12_nc:per_thread
    ldr x4, [x4]
    cmp x3, x4
    b.ne 2f
    ldp x29, x30, [sp], 16
    ret
2:  brk 1
    .size sum, . - sum

    .type spoil, %function
spoil:
    adrp x0, factor
    str x0, [x0, :lo12:factor]
    ret

    .section .text.other, "ax"
scale:
    adrp x3, :got:factor
    ldr x3, [x3, :got_lo12:factor]
    ldr x3, [x3]
    madd x2, x2, x3, x3
    adrp x4, last
    str x2, [x4, :lo12:last]
    nop
    ret

    .section .rodata
    .balign 8
factor: .quad 7
    .section .tdata, "awT"
    .balign 8
per_thread: .quad 7
    .bss
    .balign 8
last: .skip 8
SOURCE
as -o sum.o sum.s
printf '%s\n' "$short" '.include "sum.s"' >quick.s

for backend in native perf; do
  quick="m1pmu measure --json --backend $backend --samples 3 -e instructions --memory 64KiB"
  # shellcheck disable=SC2086
  {
    run as_user $quick sum.o --function sum --args mem,2
    check "$backend counts the instructions of an object's function exactly" counts 25
    run as_user $quick quick.s --function sum --args mem,5
    check "and those of the same function in assembly" counts 37
    run as_user $quick sum.o --function spoil
    check "a write to a constant faults, by symbol and offset" has message 'at spoil\+0x4, .*'
    run as_user $quick /tests/product/calls.o --function consume --args mem
    check "each call of a function that changes its input counts exactly" counts 25
    run as_user $quick /tests/product/calls.o --function spin --args 7
    check "and so does one whose argument is converted to a float" counts 15
  }
done

run as_user m1pmu measure --json --backend native --samples 1 -e instructions --memory 64KiB \
  /tests/product/calls.o --function copy --args 'mem,"a string",len'
check "the C library's own memcpy and strlen run in the worker" has returned 8

spin="m1pmu measure --json --backend native --samples 5 -e instructions --memory 64KiB"
spin="$spin /tests/product/calls.o --function spin"
# shellcheck disable=SC2086
{
  run as_user $spin --args 7 --latency -o spin.jsonl
  check "the barriers of --latency are taken off the counts" counts 15
  run as_user $spin --args 7 --latency --baseline spin.jsonl --fail-above instructions=0%
  check "an unchanged function passes a gate on the module's counts" has gate pass
  run as_user $spin --args 8 --latency --baseline spin.jsonl --fail-above instructions=0%
  check "and one more turn of its loop fails it" exited 1
}
