# shellcheck shell=sh
# What every script in suites/ and product/ can use. Each starts as root in an empty folder that
# anyone may write, with the module unloaded, every CPU online and no fault in the emulator. A
# script that ends with a status other than 0 has failed too.
# The program `as_user COMMAND...` runs a command as uid 1000.

emulator_parameters=/sys/module/apple_pmu/parameters
out=/tmp/stdout
err=/tmp/stderr
status=0
last_run=

# run COMMAND...: leaves its exit status in $status, and its output in the files $out and $err.
run() {
  last_run=$*
  status=0
  "$@" >"$out" 2>"$err" || status=$?
}

# check NAME COMMAND...: one test, which passes if the command does.
check() {
  check_name=$1
  shift
  if "$@" >/tmp/check 2>&1; then
    echo "ok $check_name"
    return
  fi
  echo "FAIL $check_name"
  {
    echo "failed: $*"
    head -n 20 /tmp/check
    if [ -n "$last_run" ]; then
      echo "after: $last_run (status $status)"
      head -n 40 "$out" "$err"
    fi
  } | sed 's/^/    /'
}

# exited STATUS [PATTERN]: the last run ended so, and its stderr matches the pattern.
exited() {
  [ "$status" -eq "$1" ] && { [ $# -eq 1 ] || grep -qE -- "$2" "$err"; }
}

# json FILTER: the jq filter is true of the last run's stdout.
json() {
  [ -s "$out" ] && jq -e "$1" "$out"
}

# load_module [PARAMETER...]: as `sudo insmod` by uid 1000 does.
load_module() {
  sh -c 'echo 1000 >/proc/self/loginuid && exec insmod /m1pmu.ko "$@"' sh "$@"
}

unload_module() {
  rmmod m1pmu
}

# emulator PARAMETER VALUE: the parameters are described in emulator/.
emulator() {
  echo "$2" >"$emulator_parameters/$1"
}

last_two_counters_were_left_alone() {
  [ "$(cat "$emulator_parameters/last_two_used")" = N ]
}

# only_cpu N: takes the others offline, since what they run leaks into QEMU's counts.
only_cpu() {
  all_cpus
  for cpu_folder in /sys/devices/system/cpu/cpu[0-9]*; do
    [ "${cpu_folder##*cpu}" = "$1" ] || echo 0 >"$cpu_folder/online"
  done
}

all_cpus() {
  for cpu_folder in /sys/devices/system/cpu/cpu[0-9]*; do
    echo 1 >"$cpu_folder/online"
  done
}

# first_cpu_is MIDR: gives CPU 0 that identity. The others are P cores.
first_cpu_is() {
  all_cpus
  emulator midr "$1"
  echo 0 >/sys/devices/system/cpu/cpu0/online
  echo 1 >/sys/devices/system/cpu/cpu0/online
}
