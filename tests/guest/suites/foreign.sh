# shellcheck shell=sh
# A KVM guest on a Mac: an Apple MIDR, no Apple device tree, and no emulator, so that touching a
# register is an oops.

run load_module
check "the module refuses a machine that is not Apple's" exited 19 'No such device'
check "and the kernel log says why" sh -c 'dmesg | grep "m1pmu: not an Apple machine"'

run load_module force=1
check "force=1 does not change that" exited 19 'No such device'
check "no device is left behind" test ! -e /dev/m1pmu

# advice_for OS_RELEASE_LINES KERNEL_RELEASE: what `make -C kmod` says when there are no headers.
advice_for() {
  printf '%b\n' "$1" >os-release
  run sh /tests/check-headers no-such-folder "$2" os-release
}

advice_for 'ID=fedora-asahi-remix\nID_LIKE=fedora' 6.14.2-401.asahi.fc42.aarch64+16k
check "Fedora is told of the headers for 16 KiB pages" \
  exited 1 'dnf install kernel-16k-devel-6.14.2-401.asahi.fc42.aarch64\)'
advice_for 'ID=archarm\nID_LIKE=arch' 6.14.2-asahi-1-1-ARCH
check "Arch is told of Asahi's headers" exited 1 'pacman -S linux-asahi-headers'
advice_for 'ID=ubuntu\nID_LIKE=debian' 6.11.0-1001-asahi-arm
check "Ubuntu is told of its kernel's headers" \
  exited 1 'apt install linux-headers-6.11.0-1001-asahi-arm'
advice_for 'ID=nixos' 6.14.2
check "any other distribution is told of KDIR" exited 1 'KDIR='

mkdir -p x86/include/config
touch x86/Makefile
echo CONFIG_X86=y >x86/include/config/auto.conf
run sh /tests/check-headers x86 6.14.2
check "another architecture's headers are refused" exited 1 'not for arm64'
