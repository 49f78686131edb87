# shellcheck shell=sh disable=SC2154
# Whatever a snippet does, it gets right counts or its own error, and the batch goes on.
# shellcheck source=tests/guest/product/helpers.inc
. /tests/product/helpers.inc
only_cpu 1
load_module

# snippet FILE LINE...: the first of the lines is the file's third.
snippet() {
  file=$1
  shift
  mkdir -p "$(dirname "$file")"
  printf '%s\n' "$short" "$@" >"$file"
}

snippet rough/1-sp.s 'mov sp, x0'
snippet rough/2-thread.s 'msr tpidr_el0, xzr'
snippet rough/3-fpcr.s 'movn x0, #0' 'msr fpcr, x0'
snippet rough/4-saved.s 'mov x19, #1' 'mov x29, #1' 'mov x30, #1'
snippet rough/5-flags.s 'movn x0, #0' 'msr nzcv, x0' 'movi v8.16b, #1' 'mov x28, #0'

snippet bad/off-the-end.s '//@ memory 64KiB' 'add x1, x28, #0x10000' 'ldr x0, [x1]'
snippet bad/wrecked.s 'mov sp, x0' 'msr tpidr_el0, xzr' 'str x0, [x0]'
snippet bad/jump.s 'br x0'
snippet bad/data.s 'br x28'
snippet bad/writes-code.s 'adr x1, .' 'str x0, [x1]'
snippet bad/misaligned.s 'add x1, x28, #1' 'ldaxr x0, [x1]'
snippet bad/undefined.s nop 'udf #0'
snippet bad/privileged.s 'mrs x0, sctlr_el1'
snippet bad/breakpoint.s nop nop 'brk #1'
snippet bad/exit.s 'mov x8, #94' 'svc #0'
snippet bad/pmu.s nop 'msr S3_1_C15_C0_0, x0'
snippet bad/typo.s nop 'nopp'
snippet bad/z-good.s nop

# A line for each result of the last run: its file, kind of error and line, or its name and count.
summarize() {
  jq -r '.results[] | if .error then .error | "\(.file) \(.kind) \(.line)"
                      else "\(.name) \(.events[0].value)" end' "$out" >summary
}

failed_at() {
  grep -xE "(bad/)?$1\.s ($2) $3" summary
}

for backend in native perf; do
  run as_user m1pmu measure --json --backend $backend --samples 3 -e instructions rough
  check "$backend counts snippets that wreck sp, the thread pointer, FPCR and the rest" \
    counts 1 1 2 3 4

  run as_user m1pmu measure --json --backend $backend --samples 3 -e instructions bad
  check "$backend exits 1 for a folder with bad files" exited 1
  summarize
  check "and counts the good one after them" grep -x 'z-good 1' summary
  check "a load past the memory faults at its line" failed_at off-the-end fault 5
  check "so does a store with no stack or thread pointer left" failed_at wrecked fault 5
  check "a jump to nowhere is a fault" failed_at jump fault null
  check "so is a jump into the memory" failed_at data fault null
  check "code is not writable" failed_at writes-code fault 4
  check "a misaligned exclusive load faults" failed_at misaligned fault 4
  check "an undefined instruction is the snippet's fault" failed_at undefined fault 4
  check "so is a privileged one" failed_at privileged 'fault|refused' 3
  check "so is a breakpoint" failed_at breakpoint 'fault|refused' 5
  check "a system call is not made" failed_at exit 'fault|refused' 4
  check "a write of the PMU is refused" failed_at pmu refused 4
  check "a typo has its line" failed_at typo assembly 4

  snippet endless.s nop '1: b 1b'
  run as_user m1pmu measure --json --backend $backend --timeout 0.2 -e instructions endless.s \
    bad/z-good.s
  summarize
  check "an endless snippet is stopped at its line" failed_at endless timeout 4
  check "and the next one is counted" grep -x 'z-good 1' summary
done

snippet huge.s '//@ memory 4GiB' nop
run as_user m1pmu measure --json --backend native huge.s
check "more memory than there is is refused" has kind limit
