# shellcheck shell=sh disable=SC2154
# The main job from end to end: load the module, sweep, unload it.
# shellcheck source=tests/guest/product/helpers.inc
. /tests/product/helpers.inc
only_cpu 1

cat >one-more.s <<END
// One more instruction.
$short
//@ real
    add x0, x0, #1
    add x1, x1, #1
//@ fake
    add x0, x0, #1
END

run m1pmu sweep --backend native one-more.s
check "native exits 3 before insmod, with the remedy" exited 3 'sudo insmod'
check "and prints no result" test ! -s "$out"

load_module
run as_user m1pmu sweep --backend native --json -o one-more.jsonl one-more.s
check "the sweep is native's, on an M1's performance core" json \
  '.source | .backend == "native" and .chip == "m1" and .core == "firestorm"'
check "one more instruction is 0x8c, more by 1, on counter 7" json \
  '.results[0].events[] | select(.id == "0x8c") |
   .verdict == "more" and .delta == 1 and .counters == [7]'
check "cycles are never a hit or more" json \
  '[.results[0].events[] | select(.id == "0x02" and (.verdict == "hit" or .verdict == "more"))] == []'
cp "$out" swept.json
run m1pmu analyze --json one-more.jsonl
check "the recording gives the same findings" cmp "$out" swept.json

run as_user m1pmu sweep --backend native --json --events 0x02,0x8c,0xbf,0xc0,0xc1,0xc5,0xc6,0xca,0xcb \
  branch-cond-mispredict branch-indirect-mispredict l1d-load-miss l1d-store-miss dtlb-miss
check "the login user runs the five first built-ins on native" exited 0
check "each without an error" json '[.results[].status] == ["ok", "ok", "ok", "ok", "ok"]'

unload_module
run m1pmu sweep --backend native one-more.s
check "native exits 3 again after rmmod" exited 3 'sudo insmod'
