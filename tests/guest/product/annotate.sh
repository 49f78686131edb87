# shellcheck shell=sh disable=SC2154
# --annotate sets the model's cycles beside the measured ones. QEMU takes one cycle an instruction,
# which is what Firestorm takes for a chain of adds, and a third of what it takes for one of muls.
# shellcheck source=tests/guest/product/helpers.inc
. /tests/product/helpers.inc
only_cpu 1
load_module

for operation in add mul; do
  printf '%s\n' '//@ unroll 100' '//@ iterations 10' "$operation x0, x0, x1" >$operation.s
done
annotate() {
  run as_user m1pmu measure --backend native --samples 3 -e cycles --annotate "$@"
}

annotate add.s mul.s --json -o both.jsonl
check "the counts are the module's" has backend native
check "where the model agrees, it names the limit" json '.results[0].annotation |
  (.measured_cycles - 1 | fabs < 0.1) and (.predicted_cycles - 1 | fabs < 0.1) and .limit == "chain"'
check "where it does not, the limit is withheld" json '.results[1].annotation |
  (.measured_cycles - 1 | fabs < 0.1) and (.predicted_cycles - 3 | fabs < 0.1) and .explained == false and
  .limit == null and .lifts == [] and .instructions[0].text == "mul x0, x0, x1"'
run as_user m1pmu analyze both.jsonl
check "the text has both figures" grep -qE 'Measured: 1\.0. cycles' "$out"
check "and says that the model does not explain the code" grep -q 'does not explain this code' "$out"
check "and names one limit, that of the adds" [ "$(grep -c 'Limited by' "$out")" = 1 ]

printf '%s\n' 'core name=quick base=firestorm' 'multiply latency=1' >quick.model
annotate mul.s --json --model quick.model
check "--model gives the prediction, and leaves the counting to the module" json \
  '.source.backend == "native" and .results[0].annotation.limit == "chain"'

unload_module
first_cpu_is $((0x610f0fe0))
only_cpu 0
load_module force=1
annotate add.s
check "a chip with no model is refused" exited 2 'needs a model of this chip'
