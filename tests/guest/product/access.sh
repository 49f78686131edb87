# shellcheck shell=sh disable=SC2154
# Each way to be refused, or to lose access, is named as that, and the next run works.
# shellcheck source=tests/guest/product/helpers.inc
. /tests/product/helpers.inc

printf '%s\n' "$short" nop >nop.s
quick='m1pmu measure --json --samples 3 -e instructions nop.s'
long='m1pmu measure --json --samples 100000 -e instructions nop.s'

# shellcheck disable=SC2086
try() {
  run as_user $quick "$@"
}

still_works() {
  try --backend native
  exited 0
}

lost_access() {
  exited 3 "was lost.*$1" && ! grep -q 'nop\.s' "$err"
}

echo 3 >/proc/sys/kernel/perf_event_paranoid
try
check "with neither the module nor perf, auto names both remedies" exited 3 'sudo insmod'
check "perf's has the setting that it needs" exited 3 'perf_event_paranoid=2'
# shellcheck disable=SC2086
run $quick --backend perf
check "root counts through perf although its worker is not root" exited 0
echo 2 >/proc/sys/kernel/perf_event_paranoid

load_module owner=1234
try --backend native
check "another user is told who owns the module" exited 3 'uid 1234.*owner=1000'
unload_module
load_module

echo 0 >/sys/devices/system/cpu/cpu0/online
try --backend native --cpu 0
check "an offline CPU is an error that lists the usable ones" exited 2 'offline.*usable CPUs are 1'
all_cpus
try --backend native --cpu 0
check "a CPU that came online after insmod counts" exited 0
try --backend native --chip m2
check "another chip than the machine's is refused" exited 2 "chip is m1"

guest_meter hold >held &
holder=$!
await grep held held
try --backend native
check "a second owner gets busy" exited 3 'CPU 1 is busy'
try --backend perf
check "so does perf, rather than zeros" exited 3 'CPU 1 is busy'
try --backend native --core e
check "the other CPU is free meanwhile" exited 0
kill $holder
wait $holder 2>/dev/null

emulator drop_bit30 1
try --backend native
check "a PMU that does not open is named" exited 3 'bit 30'
emulator drop_bit30 0

# shellcheck disable=SC2086
{
  start $long --backend native
  emulator lose_bit30_after 100
  finish
  check "bit 30 lost in mid-run is lost access, not the snippet's fault" lost_access 'bit 30'

  start $long --backend native
  taskset -p 1 "$worker" >/dev/null
  finish
  check "a worker moved to another CPU has lost access" lost_access 'moved to another CPU'

  start $long --backend native
  echo 0 >/sys/devices/system/cpu/cpu1/online
  finish
  check "so has one whose CPU went offline" lost_access 'CPU'
  all_cpus
  check "the next run works" still_works

  start $long --backend native
  kill -INT "$tool" "$worker"
  finish
  check "Ctrl-C ends a run with status 130" exited 130

  start $long --backend native
  kill -KILL "$tool"
  finish
}
check "killing the tool kills its worker" await worker_is_gone
check "and leaves the CPU free" still_works

only_cpu 1
sh -c 'while :; do :; done' &
rival=$!
printf '%s\n' '//@ unroll 100' '//@ iterations 80000' nop >slow.s
run m1pmu measure --json --backend native --samples 3 -e instructions -o busy.jsonl slow.s
kill $rival
check "runs longer than a time slice get through on a busy CPU, with exact counts" counts 1
check "after some were dropped, counted and taken again" grep -qE '"dropped":[1-9]' busy.jsonl
