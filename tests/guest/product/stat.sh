# shellcheck shell=sh disable=SC2154
# `stat` on real perf events, which the build machine may lack.
# shellcheck source=tests/guest/product/helpers.inc
. /tests/product/helpers.inc
only_cpu 1

run as_user m1pmu stat --json --runs 3 --warmup 0 -e instructions /bin/true \
  "sh -c '/bin/true; /bin/true; /bin/true; /bin/true'"
check "stat needs no module" exited 0
check "and counts the instructions of a command's children" json \
  '[.results[].metrics | .instructions // .INST_ALL | .mean] | .[0] > 0 and .[1] > 4 * .[0]'

# The command takes a lease on its own CPU for a while, so its counters cannot run meanwhile.
cat >leases.sh <<'SCRIPT'
guest_meter hold >held &
until grep -qs held held; do usleep 50000; done
kill $!
wait
SCRIPT
load_module
run m1pmu stat --json --runs 1 -e instructions -- sh leases.sh
check "time on a leased CPU is missing from the coverage" json \
  '.results[0].metrics.instructions | .counted and .coverage < 1'

run m1pmu stat --runs 5 --time-only -o stored.jsonl -- usleep 1000
run m1pmu stat --json --runs 5 --time-only --baseline stored.jsonl --fail-above 5% -- usleep 500000
check "the reference workloads run, and a longer sleep fails the gate" json \
  '.results[0] | .gate == "fail" and .gate_figure.drift != null'
