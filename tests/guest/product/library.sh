# shellcheck shell=sh disable=SC2154
# The public library, and its examples.

printed() { exited 0 && grep -qxF "$1" "$out"; }

# counts_exactly BACKEND
counts_exactly() {
  run as_user count_c
  check "the C example counts through $1" printed "counting through: $1"
  check "and its page faults are exact" printed "1000 pages: 1000 page faults"
  check "and so are its instructions" printed "100000 more turns: 200000 more instructions"
  run as_user count_benchmark --benchmark_format=json --benchmark_min_time=0.001
  check "Google Benchmark gets exact counts through $1" json '.benchmarks |
    .[0]["page-faults"] == 100 and .[2].instructions - .[1].instructions == 10000 and .[2].ipc > 0'
  run as_user python3 -S /tests/product/library.py
  check "Python counts instructions exactly through $1" printed 10000
  check "meters take turns and resume through $1" as_user guest_c_meter turns
  check "a forked child leaves a region alone through $1" as_user guest_c_meter fork
  check "a meter that overlaps another says so through $1" as_user guest_c_meter overlap
  check "a region and its reads count exactly through $1" as_user guest_meter exact
  check "counts survive a sleep, which is reported, through $1" as_user guest_meter sleep
}

run as_user count_region
check "without the module, Apple's events name the remedy" exited 0 'sudo insmod'

load_module
run as_user count_region
check "the example runs" exited 0
check "and counts instructions" grep -qE '^  INST_ALL [1-9][0-9]{4}' "$out"

check "a meter pins its thread, and gives the old affinity back" as_user guest_meter affinity
check "a lease lost by migration is an error result" as_user guest_meter migration
check "so is a lost bit 30, with every signal blocked" guest_meter bit30
check "misuse is refused, and spoils nothing" as_user guest_meter misuse
check "a forked child gets an error, and the parent keeps its lease" as_user guest_meter fork

check "in C, only a region is pinned, and no handler is left" as_user guest_c_meter alone
check "in C, a migration spoils only that region's hardware events" as_user guest_c_meter migration
check "in C, a lost bit 30 is an error, with every signal blocked" guest_c_meter bit30

only_cpu 1
counts_exactly module
unload_module
counts_exactly perf
check "events that perf has no room for spoil no others" as_user guest_c_meter room

run as_user python3 -S /tests/product/count.py
check "the Python example counts page faults exactly" printed "1000 pages: 1000 page-faults"

echo 3 >/proc/sys/kernel/perf_event_paranoid
run as_user count_c
check "without permission the example runs on" exited 0
check "and gives the remedy" grep -q '^page-faults is not counted: .*perf_event_paranoid=2' "$out"
