# shellcheck shell=sh disable=SC2154
# Counting with a known answer, through the module and through perf.
# shellcheck source=tests/guest/product/helpers.inc
. /tests/product/helpers.inc
only_cpu 1

measure() {
  run as_user m1pmu measure --json --samples 7 "$@"
}

measure -e instructions --asm nop
check "with no module, auto takes perf" has backend perf
check "and says why, with the insmod line" exited 0 'sudo insmod'

load_module
for backend in native perf; do
  measure --backend $backend -e instructions --asm nop --asm 'add x0, x0, #1; ldr x1, [x28]; nop' \
    --asm 'mov x2, #3; 1: subs x2, x2, #1; b.ne 1b'
  check "$backend counts instructions exactly" counts 1 3 7
  check "with no spread" json '.results[1].events[0].interval == [3, 3]'
  measure --backend $backend -e instructions --setup 'mov x0, #5; mov x8, #5; cmp x0, x8' \
    --asm 'b.ne 1f; sub x9, x8, x0; cbnz x9, 1f; cbz x0, 1f; nop; 1:'
  check "$backend's window leaves the registers and flags alone" counts 5
done

measure --backend perf -e inst_int_ld --asm 'ldr x0, [x28]'
check "an Apple event is not counted by an Arm PMU, which differs from 0" counts null

emulator dead_counters $((1 << 7))
measure --backend native -e inst_ldst --asm 'ldr x0, [x28]'
check "a dead counter's event is not counted, which differs from 0" counts null
emulator dead_counters $((1 << 2))
measure --backend native -e inst_int_alu,0x52 --asm nop
check "an event that can go to another counter is counted there" counts 0 0
check "and the dead counter is named" exited 0 'counters? .*3-9'
emulator dead_counters 2
measure --backend native --asm nop
check "a dead instruction counter is no access" exited 3 'instruction counter does not count'
emulator dead_counters 0

only_cpu 0
measure --core e -e instructions --asm 'nop; nop'
check "an efficiency core counts too" counts 2
check "and is named" has core icestorm
check "with the module, auto takes native" has backend native

unload_module
first_cpu_is $((0x610f0fe0))
only_cpu 0
load_module force=1
emulator moved_counters 1
emulator last_two_used 0
measure --backend native -e instructions -o unknown.jsonl --asm 'nop; nop'
check "an unknown part counts under force=1" counts 2
check "as unknown" has chip unknown
check "its widths are found by trial" grep -q '"counter_bits":"48".*"selector_bits":"8"' unknown.jsonl
measure --backend native -e inst_branch --asm nop
check "it inherits no names" exited 2
measure --backend native -e 0x5b3 --asm nop
check "and an id too wide for its selectors is refused" exited 2 'too wide'
measure --backend native -e 0x02,0x03,0x04,0x05,0x06,0x07,0x08,0x09 --asm nop
check "eight events take turns on its six programmable counters" json \
  '[.results[0].events[].value | numbers] | length == 8'
run as_user m1pmu doctor --csv
check "doctor blames none of its counters" grep -q ',counters,ok,' "$out"
check "the library counts on it" as_user guest_meter exact
check "and nothing used PMC8 or PMC9, which may have moved" last_two_counters_were_left_alone
