# shellcheck shell=sh disable=SC2154
# A pasted loop runs on real mappings, with no set-up, for as many turns as a usual run has.
# shellcheck source=tests/guest/product/helpers.inc
. /tests/product/helpers.inc
only_cpu 1
load_module

cat >loop.s <<'SOURCE'
//@ iterations 1000
.L3:
    ldr  x5, [sp, 16]
    ldr  x1, [x2], -8
    str  x1, [x5, x4, lsl 3]
    add  x4, x4, 1
    cmp  x2, x3
    bne  .L3
SOURCE

run as_user m1pmu measure --json --backend native --samples 1 -e instructions loop.s
check "a repetition is one turn of a pasted loop" counts 6
