# shellcheck shell=sh disable=SC2154
# `doctor` passes on a sound machine, and names each fault that the emulator is given.

doctor() {
  run as_user m1pmu doctor --csv "$@"
}

# The checks that failed are exactly these.
only_failed() {
  [ "$(awk -F, '$4 == "failed" { print $3 }' "$out" | xargs)" = "$*" ]
}

# says CHECK STATUS [TEXT]
says() {
  grep -q ",$1,$2,.*${3-}" "$out"
}

doctor
check "without the module, that and its headers are missing" only_failed headers module
check "with the insmod line" says module failed 'sudo insmod'
check "and this distribution's package" says headers failed 'apt install linux-headers-'

load_module owner=1234
doctor
check "another user lacks only permission" only_failed permission
unload_module

load_module
emulator freeze 1
run as_user m1pmu doctor --json
check "doctor tests both core types" json '[.cores[].core] == ["firestorm", "icestorm"]'
for cpu in 0 1; do
  only_cpu $cpu
  run as_user m1pmu doctor --json --experimental
  check "doctor passes on CPU $cpu" exited 0
  check "with every self-test run" json \
    '.ok and ([.cores[].checks[] | select(.status != "ok") | .name] == ["pointer-chase"])'
done

emulator freeze 0
emulator dead_counters $((1 << 8))
doctor --core p --experimental
check "a dead counter fails" exited 1
check "and nothing else does" only_failed counters
check "it is named" says counters failed 'counter 8 is dead'
check "a freeze that does not work is a warning" says freeze warning
emulator dead_counters 0

emulator dead_pmesr1 1
doctor --core p
check "a dead PMESR1 is named" only_failed counters pmesr1
check "the freeze is not tried unasked" says freeze skipped
emulator dead_pmesr1 0

emulator drop_bit30 1
doctor --core p
check "a bit 30 that cannot be set is named" says lease failed 'bit 30'
emulator drop_bit30 0

emulator lose_bit30_after 300
doctor --core p
check "a bit 30 that is lost midway is named" says access-kept failed 'bit 30'
check "and no counter is blamed for it" only_failed access-kept

# An M3's MIDR, over the emulator's M1 registers.
unload_module
first_cpu_is $((0x611f0420))
only_cpu 0
load_module
doctor
check "widths that are not the table's are named" says widths failed '8-bit selectors, where m3'
check "and no snippet is run on them" says generated-code failed '8-bit selectors'
