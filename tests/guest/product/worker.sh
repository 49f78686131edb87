# shellcheck shell=sh disable=SC2154
# What the process that runs a snippet has left.
# shellcheck source=tests/guest/product/helpers.inc
. /tests/product/helpers.inc
load_module

worker_has() {
  tr -s '\t' ' ' <"/proc/$worker/status" | grep -qxE -- "$1"
}

worker_holds_only() {
  held=$(for link in "/proc/$worker"/fd/*; do readlink "$link"; done | cut -d: -f1 | sort | xargs)
  echo "$held"
  [ "$held" = "$1" ]
}

# Stopped, since a busy worker slows the whole guest down.
start_and_pause() {
  start "$@" --samples 100000 nop.s
  kill -STOP "$worker"
}

stop() {
  kill "$tool"
  finish
}

printf '%s\n' "$short" nop >nop.s
start_and_pause env SUDO_UID=1000 SUDO_GID=1000 m1pmu measure --backend native -o out.jsonl \
  7</etc/passwd
check "under sudo the worker is the calling user" worker_has 'Uid: 1000 1000 1000 1000'
check "with that user's group" worker_has 'Gid: 1000 1000 1000 1000'
check "and no other" worker_has 'Groups: *'
check "it has no capability" worker_has 'CapPrm: 0+'
check "and can gain none" worker_has 'NoNewPrivs: 1'
check "it is pinned to the performance core" worker_has 'Cpus_allowed_list: 1'
check "it holds only the lease and its socket" worker_holds_only '/dev/m1pmu socket'
check "the tool keeps off that core" grep -q '^Cpus_allowed_list:.0$' "/proc/$tool/status"
stop
check "SIGTERM ends the tool in mid-run" exited 130

start_and_pause m1pmu measure --backend perf
check "for plain root the worker is nobody" worker_has 'Uid: 65534 65534 65534 65534'
stop
