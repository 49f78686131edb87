# shellcheck shell=bash disable=SC2154 # top, build and system_root come from build.sh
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

# Tries once for each kernel, so that headers that cannot be had do not cost a sudo on every run.
install_headers() {
  local tried
  tried=$build/headers-tried-$(uname -r)
  [[ -e $tried ]] && return
  install_packages "$(headers_package)" || true
  : >"$tried"
}

prepare_module() {
  [[ -e $system_root/dev/m1pmu ]] && return
  local headers output
  headers=$system_root/lib/modules/$(uname -r)/build
  install_needs module
  [[ -d $headers ]] || install_headers
  if [[ ! -d $headers ]]; then
    say "The module was not built: $headers is missing, and installing $(headers_package) did" \
      "not bring it. That is not tried again for this kernel."
    if [[ $(package_manager) == dnf ]]; then
      say "Fedora Asahi Remix deletes the headers of superseded kernels. Run 'sudo dnf upgrade'," \
        "reboot, and run this again."
    else
      say "Install that package. If it is gone or is for a newer kernel, upgrade and reboot."
    fi
  elif output=$(make -C "$top/kmod" 2>&1); then
    say "The module is built but not loaded. Load it with:"
    say "  sudo insmod $(printf %q "$top/kmod/m1pmu.ko")"
  else
    say "$output"
    say "The module did not build. Without it, m1pmu counts through perf."
  fi
}
