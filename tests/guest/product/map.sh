# shellcheck shell=sh disable=SC2154
# A small map through the module, killed part of the way and run again.
# shellcheck source=tests/guest/product/helpers.inc
. /tests/product/helpers.inc
only_cpu 1

printf '%s\n' "$short" '//@ real' 'nop; nop' '//@ fake' nop >two-nops.s
printf '%s\n' "$short" '//@ param N=1 1:4:+1' '.rept N' nop .endr >nops.s
set -- m1pmu map --backend native --json -o chip --pairs two-nops.s --probes nops.s --fusion 'cmp x0, x1; b.eq' \
  --forms 'madd x0, x1, x2, x3' 'ldr x0, [x6]'
has_swept() { grep -q two-nops chip/recording.jsonl; }

load_module
"$@" >/dev/null 2>&1 &
tool=$!
for _ in 1 2 3 4 5 6; do await has_swept && break; done
kill -KILL "$tool"
finish
check "a map that is killed keeps its pair, and has no atlas yet" eval 'has_swept && [ ! -e chip/atlas.html ]'
grep two-nops chip/recording.jsonl >swept

run "$@"
check "run again, it goes through every step" exited 0 'step 8 of 8'
check "through the module" has backend native
check "and writes the five files" json '.files | length == 5'
check "without sweeping the pair again" eval 'grep two-nops chip/recording.jsonl | cmp - swept'
check "its table has the instruction" grep -q madd chip/instructions.csv

cp -r chip finished
run "$@"
check "a finished map stays as it is" diff -r chip finished
unload_module
