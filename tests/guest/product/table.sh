# shellcheck shell=sh disable=SC2154
# Generated tests run on a real kernel, through perf and through the module. The guest's cycles are
# QEMU's, so only the code and the errors are judged.
# shellcheck source=tests/guest/product/helpers.inc
. /tests/product/helpers.inc
only_cpu 1

load_module
for backend in native perf; do
  run as_user m1pmu table --json --no-pipes --backend $backend 'madd x0, x1, x2, x3' \
    'ldr x0, [x6, #-16]!' 'mrs x0, ttbr0_el1'
  check "$backend's table goes on past an instruction that faults" exited 1
  check "and says why" grep -q 'this core lacks it' "$out"
  check "it times every input and the throughput of the others" json \
    '[.results[:2][] | [.latency[].from], .throughput > 0] ==
     [["x1", "x2", "x3"], true, ["x6", "x6", "x6"], true]'
  check "and the load's pointer chase is one of those" json \
    '[.results[1].latency[] | select(.note == "pointer chase")] | length == 1'
  run as_user m1pmu table --fusion --json --backend $backend 'cmp x0, x1; b.ne'
  check "$backend runs the tests of fusion" json '.results[0] | .status == "ok" and (.readings | length > 1)'
done
