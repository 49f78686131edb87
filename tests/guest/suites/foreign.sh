# shellcheck shell=sh
# A KVM guest on a Mac: an Apple MIDR, no Apple device tree, and no emulator, so that touching a
# register is an oops.

run load_module
check "the module refuses a machine that is not Apple's" exited 19 'No such device'
check "and the kernel log says why" sh -c 'dmesg | grep "m1pmu: not an Apple machine"'

run load_module force=1
check "force=1 does not change that" exited 19 'No such device'
check "no device is left behind" test ! -e /dev/m1pmu
