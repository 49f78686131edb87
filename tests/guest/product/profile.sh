# shellcheck shell=sh disable=SC2154
# `profile` with Debian's perf and the overflow interrupts of QEMU's own PMU.
only_cpu 1

# The share of a function, of the two that the program splits its instructions between.
three_to_one='.results[0].functions | map({(.name): .share}) | add |
  (.three - 0.75 | fabs) < 0.05 and (.one - 0.25 | fabs) < 0.05'

run as_user m1pmu profile --json -e instructions -o split.jsonl -- /tests/product/split
check "profile needs no module and no root" exited 0
check "instructions that are split 3 to 1 read so" json "$three_to_one"
check "the hottest instruction has its line and its text" json \
  '.results[0].hot[0] | .function == "three" and (.file | endswith("split.c")) and .text != ""'

# With the periods that perf varies by default, so short a run has too few samples.
run perf record -q -e instructions:u -c 1000003 -o perf.data /tests/product/split
run m1pmu import perf.data --json
check "a perf.data of the same program reads so too" json "$three_to_one"
