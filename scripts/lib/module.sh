# shellcheck shell=bash disable=SC2154 # top and system_root come from build.sh
# Gets the kernel module ready on Apple silicon. Loading it is left to the user.

is_apple_machine() {
  grep -qsa apple,arm-platform "$system_root/proc/device-tree/compatible"
}

# The package that holds the running kernel's headers.
headers_package() {
  local release
  release=$(uname -r)
  case $(package_manager) in
    dnf)
      if [[ $release == *+16k ]]; then
        echo "kernel-16k-devel-${release%+16k}"
      else
        echo "kernel-devel-$release"
      fi
      ;;
    pacman) echo linux-asahi-headers ;;
    *) echo "linux-headers-$release" ;;
  esac
}

prepare_module() {
  [[ -e $system_root/dev/m1pmu ]] && return
  local headers output
  headers=$system_root/lib/modules/$(uname -r)/build
  install_needs module
  [[ -d $headers ]] || install_packages "$(headers_package)" || true
  if [[ ! -d $headers ]]; then
    say "The module was not built: $(headers_package) did not provide $headers."
    say "If the kernel has been upgraded since this boot, reboot and try again."
  elif output=$(make -C "$top/kmod" 2>&1); then
    say "The module is built but not loaded. Load it with:"
    say "  sudo insmod $(printf %q "$top/kmod/m1pmu.ko")"
  else
    say "$output"
    say "The module did not build. Without it, m1pmu counts through perf."
  fi
}
