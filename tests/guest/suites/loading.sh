# shellcheck shell=sh disable=SC2154
# insmod: the platform check and the owner rule. Both it and `hostile lease` exit with the errno.

EPERM=1 EIO=5 ENODEV=19 EINVAL=22 EOPNOTSUPP=95
unknown_apple_part=0x611f0fe0
a18_pro_parts="0x611f0600 0x611f0610"
phone_part=0x611f0200
cortex_a76=0x414fd0b1

part_of() {
  echo $((($(cat "/sys/devices/system/cpu/cpu$1/regs/identification/midr_el1") >> 4) & 0xfff))
}

no_register_was_touched() {
  awk '$2 != 0 { touched = 1 } END { exit touched || NR == 0 }' /proc/apple_pmu
}

owner_is() {
  [ "$(cat /sys/module/m1pmu/parameters/owner)" = "$1" ]
}

check "the guest has an Icestorm and a Firestorm" test "$(part_of 0) $(part_of 1)" = "34 35"

first_cpu_is $cortex_a76
run load_module force=1
check "a core that is not Apple's is refused, even by force" exited $ENODEV

first_cpu_is $phone_part
run load_module
check "a phone's part is refused, though it lies beside the M1's" exited $EOPNOTSUPP

first_cpu_is $unknown_apple_part
run load_module
check "an unknown part is refused" exited $EOPNOTSUPP
check "and the kernel log names it and the remedy" sh -c 'dmesg | grep "part, 0x0fe. force=1"'

echo 0 >/sys/devices/system/cpu/cpu0/online
check "the module loads while the unknown part is offline" load_module
all_cpus
run hostile lease 0
check "and refuses to lease it once it is online" exited $EOPNOTSUPP
check "neither refusals nor loading touch a register" no_register_was_touched
unload_module

load_module force=1
emulator moved_counters 1
check "force=1 leases an unknown part, whose PMC8 and PMC9 have moved" hostile lease 0
check "and leaves those two alone" last_two_counters_were_left_alone
emulator moved_counters 0
check "while a known part beside it" hostile lease 1
check "keeps all ten" eval '! last_two_counters_were_left_alone'
unload_module

for part in $a18_pro_parts; do
  first_cpu_is "$part"
  check "the MacBook Neo's core $part needs no force" eval 'load_module && hostile lease 0'
  unload_module
done
first_cpu_is "$e_core"

load_module
check "the node is open to all" test "$(stat -c %a /dev/m1pmu)" = 666
check "the owner is the login user by default" owner_is 1000
check "who can lease an E core" as_user hostile lease 0
check "and a P core" as_user hostile lease 1
unload_module
check "unloading removes the node" test ! -e /dev/m1pmu

insmod /m1pmu.ko
check "with no login user there is no owner" owner_is -1
run as_user hostile lease 1
check "so a user is refused" exited $EPERM
check "and root is not" hostile lease 1
unload_module

for owner in 1001 -1; do
  load_module owner=$owner
  run as_user hostile lease 1
  check "owner=$owner shuts out the login user" exited $EPERM
  unload_module
done

insmod /m1pmu.ko owner=1000
check "owner=1000 admits that user" as_user hostile lease 1
unload_module

for owner in -2 4294967295 nobody; do
  run load_module owner=$owner
  check "owner=$owner is refused" exited $EINVAL
done

# The scheduler's code is patched here, which is done with one CPU online, as when booting.
only_cpu 0
emulator silent_switches 1
run load_module
emulator silent_switches 0
all_cpus
check "the module refuses to load if it hears of no task switch" exited $EIO
check "and the kernel log says so" sh -c 'dmesg | grep "sched_switch is silent"'

unload_on_the_heels_of_a_holder() {
  for _ in 1 2 3 4 5; do
    load_module && hostile lease 1 && unload_module || return
  done
}
check "the module unloads straight after a holder exits" unload_on_the_heels_of_a_holder
