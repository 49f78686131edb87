# shellcheck shell=sh disable=SC2034,SC2154
# What several scripts here use.

# await COMMAND...: until it succeeds, for at most 20 s.
await() {
  for _ in $(seq 400); do
    "$@" >/dev/null 2>&1 && return
    usleep 50000
  done
  return 1
}

# The worker filters its system calls last of all.
worker_is_ready() {
  worker=$(pidof m1pmu-worker) && grep -q '^Seccomp:.2' "/proc/$worker/status"
}

worker_is_gone() {
  ! grep -qs '^State:.[RSD]' "/proc/$worker/status"
}

# start COMMAND...: in the background, until its worker runs. Sets $tool and $worker.
start() {
  last_run=$*
  "$@" >"$out" 2>"$err" &
  tool=$!
  await worker_is_ready
}

# finish: waits for what was started, as `run` does.
finish() {
  status=0
  wait "$tool" 2>/dev/null || status=$?
}

# The guest takes half a second to start jq, so these two do without it.

# has KEY VALUE: somewhere in the last run's JSON.
has() {
  grep -qE "^ *\"$1\": \"?$2\"?,?$" "$out"
}

# counts VALUE...: the last `measure --json` succeeded, with exactly these values.
counts() {
  exited 0 && [ "$(sed -n 's/\.0,$/,/; s/^ *"value": \(.*\),$/\1/p' "$out" | xargs)" = "$*" ]
}

# Runs of a thousand repetitions, since the guest is slow.
short='//@ unroll 10
//@ iterations 100'
