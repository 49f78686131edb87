# shellcheck shell=sh disable=SC2154
# The public library, and its example.

run as_user count_region
check "the example names the remedy when there is no module" exited 3 'sudo insmod'

load_module
run as_user count_region
check "the example runs" exited 0
check "and counts instructions" grep -qE '^  INST_ALL [1-9][0-9]{4}' "$out"

check "a meter pins its thread, and gives the old affinity back" as_user guest_meter affinity
check "a lease lost by migration is an error result" as_user guest_meter migration
check "so is a lost bit 30, with every signal blocked" guest_meter bit30
check "misuse is refused, and spoils nothing" as_user guest_meter misuse
check "a forked child gets an error, and the parent keeps its lease" as_user guest_meter fork

only_cpu 1
check "a region and its inline reads count exactly" as_user guest_meter exact
check "counts survive a sleep, which is reported" as_user guest_meter sleep
