# shellcheck shell=bash disable=SC2154
# The part of ./run that boots a machine for a suite and counts its results.

icestorm=0x611f0220 firestorm=0x611f0230
m3_e_core=0x611f0420 m3_p_core=0x611f0430
most_lines_shown=500 # a panic prints the whole kernel log

# patience SUITE: seconds that only a hang should reach, even on a busy machine.
patience() { if [[ $1 == hostile ]]; then echo $((600 + rounds)); else echo 900; fi; }

# Sets the caller's machine (QEMU's options), e_core and kernel_options.
choose_machine() {
  # Neither kernel has KASAN. Poisoning is the next best thing.
  local poison='slub_debug=FZP page_poison=1'
  # The emulator cannot use `max`: PMCR0 shares its encoding with a register that QEMU has there.
  local cpu=cortex-a76,midr=$firestorm
  # Poisoning it all is much of the time to boot.
  local memory=320M
  e_core=$icestorm
  case $1 in
    foreign) machine=(-smp 1) e_core='' ;;
    modes) machine=(-smp 1) cpu=max,pauth=off,sve=off,lpa2=off e_core='' ;;
    loading) machine=(-smp 2) kernel_options=$poison ;;
    driverless) machine=(-smp 3) cpu=cortex-a76,midr=$m3_p_core,pmu=off e_core=$m3_e_core ;;
    hostile) machine=(-smp 3 -accel "tcg,thread=multi") kernel_options=$poison ;;
    # Counting instructions is exact, but runs one CPU at a time. The simulator reserves 1 GiB.
    product) machine=(-smp 2 -icount "shift=0,sleep=off") memory=1280M ;;
  esac
  machine+=(-M "virt,virtualization=on" -cpu "$cpu" -m "$memory")
  machine+=(-nodefaults -display none -no-reboot)
}

boot_machine() {
  local machine e_core kernel_options='' tree=$work/$1/$2.dtb files=$work/$1/initramfs
  [[ $2 != product ]] || files+=-product
  choose_machine "$2"
  qemu-system-aarch64 "${machine[@]}" -M "dumpdtb=$tree.padded" 2>/dev/null
  dtc -q -I dtb -O dtb -o "$tree" "$tree.padded" # Linux hangs on the padded size
  [[ -z $e_core ]] || fdtput -t s "$tree" / compatible linux,dummy-virt apple,arm-platform

  # The log stays off the console unless there is a panic, which any oops or warning becomes.
  kernel_options+=' console=ttyAMA0 loglevel=1 panic=-1 oops=panic panic_on_warn=1 panic_print=32'
  # The kernel stays at EL1, for emulator/midr.c.
  kernel_options+=' id_aa64mmfr1.vh=0 kvm-arm.mode=none'
  # For speed: KASLR brings page table isolation, with which QEMU flushes its TLB at each exception.
  kernel_options+=' nokaslr mitigations=off cryptomgr.notests'
  timeout --foreground "$(patience "$2")" qemu-system-aarch64 "${machine[@]}" -serial stdio \
    -kernel "$cache/kernels/$1/image" -initrd "$files" -dtb "$tree" \
    -append "$kernel_options suite=$2 only=\"$only\" rounds=$rounds seed=$seed e_core=$e_core" \
    </dev/null
}

log_of() { echo "$work/logs/$1-$2.log"; }

# count_lines WORD LOG...
count_lines() { cat "${@:2}" | grep -ac "^$1 " || true; }

# run_suite KERNEL SUITE
run_suite() {
  local log hidden='^suite finished|reboot: Power down' started=$SECONDS
  log=$(log_of "$1" "$2")
  [[ $verbose == yes ]] || hidden+='|^ok '
  boot_machine "$1" "$2" >"$log" 2>&1 || true
  if ! grep -aq '^suite finished' "$log"; then
    printf '\nFAIL the guest crashed or hung before the end of the suite\n' >>"$log"
  fi
  {
    flock 9
    grep -avE "$hidden" "$log" | tail -n "$most_lines_shown" || true
    echo "Linux $1, $2: $(count_lines ok "$log") ok, $(count_lines FAIL "$log") not ok," \
      "$((SECONDS - started)) s"
  } 9>"$work/logs/lock"
}
