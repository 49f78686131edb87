# shellcheck shell=sh disable=SC2154
# on-fault, keep and enter-kernel.
# shellcheck source=tests/guest/product/helpers.inc
. /tests/product/helpers.inc
only_cpu 1
load_module

mkdir faults bad state
write() {
  file=$1
  shift
  printf '%s\n' "$@" >"$file"
}
# expecting FILE LINE...: the first of the lines is the file's fourth.
expecting() {
  file=$1
  shift
  write "$file" '//@ unroll 10' '//@ iterations 4' '//@ on-fault next' "$@"
}

expecting faults/1-always.s nop 'ldr x0, [x1]' 'udf #0' 'next: nop'
expecting faults/2-every-other.s 'eor x1, x1, x28' 'ldr x0, [x1]' nop 'next:'
expecting faults/3-never.s 'ldr x0, [x28]' nop nop 'next:'
expecting faults/4-twice.s 'mov x2, #2' '1: str x0, [x1]' 'next: sub x2, x2, #1' 'cbnz x2, 1b'
expecting faults/5-wrecked.s 'mov sp, x0' 'msr tpidr_el0, xzr' 'adr x1, .' 'str x0, [x1]' 'next:'
expecting faults/6-registers.s '//@ setup' 'mov x0, #1' 'mov x8, #2' 'mov x17, #3' 'mov x19, #4' \
  'mov x30, #5' 'fmov d0, x30' '//@ real' 'cmp x0, #1' 'ldr x0, [x1]' 'next: fmov x9, d0' \
  'ccmp x0, #1, #0, eq' 'ccmp x8, #2, #0, eq' 'ccmp x17, #3, #0, eq' 'ccmp x19, #4, #0, eq' \
  'ccmp x30, x9, #0, eq' 'b.eq 1f' 'udf #0' '1:'

expecting bad/in-setup.s '//@ setup' 'ldr x0, [x1]' '//@ real' 'next: nop'
expecting bad/jump.s 'br x1' 'next:'
expecting bad/misaligned.s 'add x1, x28, #1' 'ldaxr x0, [x1]' 'next:'
expecting bad/undefined.s 'ldr x0, [x1]' 'next: udf #0'
expecting bad/hidden-call.s '//@ real' 'ldr x0, [x1]' 'next: mov x8, #139' 'bl call' \
  '//@ support' 'call: .word 0xd4000001'
write bad/own-call.s '//@ enter-kernel' '//@ real' 'mov x8, #98' 'bl call' '//@ support' \
  'call: .word 0xd4000001'
expecting endless.s 'next: ldr x0, [x1]'
write many.s '//@ unroll 100' '//@ iterations 100' '//@ on-fault next' nop 'ldr x0, [x1]' 'next:'

# Each takes one instruction more if it finds its register other than zero.
write state/1-cleared.s "$short" '//@ setup' 'fmov x1, d30' 'movi v30.8b, #1' '//@ real' \
  'cbz x1, 1f' nop '1:'
write state/3-cleared.s "$short" 'cbz x30, 1f' nop '1:'
{ echo '//@ keep v30' && cat state/1-cleared.s; } >state/2-kept.s
{ printf '//@ keep x30\n//@ enter-kernel\n' && cat state/3-cleared.s; } >state/4-kept.s
write awake.s "$short" nop
write asleep.s '//@ enter-kernel' "$short" nop

measure() {
  run as_user m1pmu measure --json --backend "$backend" -e instructions "$@"
}

failed_at() {
  json "[.results[].error | select(.file | endswith(\"$1.s\")) | [.kind, .line]] == [[\"$2\", $3]]"
}

# The tool and the worker take turns on one CPU, so it goes idle only if both sleep.
echo 1 >/proc/sys/kernel/sched_schedstats
idle_entries() {
  awk '$1 == "cpu1" { print $5 }' /proc/schedstat
}

count_sleeps() {
  before=$(idle_entries)
  measure --samples 30 "$1"
  sleeps=$(($(idle_entries) - before))
}

for backend in native perf; do
  measure --samples 3 faults
  check "$backend counts exactly what runs around faults" counts 2 2 3 5 3 8
  measure --samples 3 bad
  check "a fault in the set-up is still an error" failed_at in-setup fault 5
  check "so is a bad jump" json 'any(.results[].error.message; test("jumped out of its code"))'
  check "and a misaligned access" failed_at misaligned fault 5
  check "and an undefined instruction" failed_at undefined fault 5
  check "the handler's system call is not open to the snippet" failed_at hidden-call fault 9
  check "nor is that of enter-kernel" failed_at own-call fault 6
  measure --timeout 0.1 endless.s
  check "a body that faults for ever ends at the time limit" failed_at endless timeout 4
  measure --samples 1 many.s
  check "10,000 faults in a run are counted exactly" counts 1

  measure --samples 3 state
  check "$backend leaves a kept register as it was, and clears the others" counts 1 2 1 2
  count_sleeps awake.s
  awake=$sleeps
  count_sleeps asleep.s
  check "enter-kernel gives up the CPU before each of 30 runs" test "$sleeps" -ge $((awake + 30))
  check "and adds nothing to the count" counts 1
done

emulator freeze 1
write shadow.s '//@ on-fault next' '.rept 100' nop '.endr' 'ldr x0, [x1]' 'next: .rept 100' nop '.endr'
run as_user m1pmu timeline --experimental --samples 3 --json -e instructions --cycles 50:300:25 \
  shadow.s
check "a timeline goes on after a fault, and leaves the handler out" json \
  '.results[0].series[0].points | .[-1].min == 200 and ([.[].mean] | . == sort) and .[0].max < 60'

run as_user m1pmu doctor --json
check "the lease and the machine are sound afterwards" json '.ok'
check "doctor finds that no figure is bent here" json \
  '.cores[0].checks[] | select(.name == "unclaimed-registers") | .status == "ok"'
echo 0 >/proc/sys/kernel/sched_schedstats
