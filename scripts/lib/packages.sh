# shellcheck shell=bash
# Installs what is missing with apt, dnf or pacman. All that it says goes to stderr.

# Where /usr, /lib, /etc and /proc are looked for. Tests point it at a made-up machine.
system_root=${M1PMU_SYSTEM_ROOT:-}

# A row a need: its group, a command, header or AArch64 library that shows it is there, and then the
# apt, dnf and pacman package. Each is in its distribution's own repositories, or else is "-".
needs() {
  cat <<'TABLE'
build   c++                  g++                 gcc-c++             gcc
build   cmake                cmake               cmake               cmake
build   ninja                ninja-build         ninja-build         ninja
build   pkg-config           pkg-config          pkgconf-pkg-config  pkgconf
build   CLI/CLI.hpp          libcli11-dev        cli11-devel         cli11
build   fmt/format.h         libfmt-dev          fmt-devel           fmt
build   nlohmann/json.hpp    nlohmann-json3-dev  json-devel          nlohmann-json
build   unicorn/unicorn.h    libunicorn-dev      unicorn-devel       unicorn
build   libelf.h             libelf-dev          elfutils-libelf-devel libelf
build   elfutils/libdwfl.h   libdw-dev           elfutils-devel      libelf
build   plist/plist.h        libplist-dev        libplist-devel      libplist
build   unicode/ucsdet.h     libicu-dev          libicu-devel        icu
build   perf                 linux-perf          perf                perf
test    gtest/gtest.h        libgtest-dev        gtest-devel         gtest
test    gmock/gmock.h        libgmock-dev        gmock-devel         gtest
test    clang                clang               clang               clang
test    llvm-mc              llvm                llvm                llvm
module  make                 make                make                make
lint    clang-format         clang-format        clang-tools-extra   clang
lint    clang-tidy           clang-tidy          clang-tools-extra   clang
lint    shellcheck           shellcheck          ShellCheck          shellcheck
lint    mypy                 mypy                python3-mypy        mypy
lint    ruff                 -                   ruff                ruff
example benchmark/benchmark.h libbenchmark-dev   google-benchmark-devel benchmark
example python3              python3             python3             python
example jq                   jq                  jq                  jq
bench   hyperfine            hyperfine           hyperfine           hyperfine
bench   jq                   jq                  jq                  jq
bench   llvm-mca             llvm                llvm                llvm
bench   time                 time                time                time
fuzz    clang++              clang               clang               clang
corpus  xz                   xz-utils            xz                  xz
browser node                 nodejs              nodejs              nodejs
browser chromium             chromium            chromium            chromium
browser chromium             chromium-sandbox    chromium            chromium
sme     qemu-aarch64         qemu-user           qemu-user           qemu-user
package rpmbuild             rpm                 rpm-build           rpm-tools
package file                 file                file                file
package dpkg-shlibdeps       dpkg-dev            dpkg-dev            dpkg
TABLE
  if [[ $(uname -m) == aarch64 ]]; then
    cat <<'TABLE'
build   libc.a               libc6-dev           glibc-static        glibc
build   libstdc++.a          g++                 libstdc++-static    gcc
TABLE
  else
    cat <<'TABLE'
build   aarch64-linux-gnu-as  binutils-aarch64-linux-gnu binutils-aarch64-linux-gnu aarch64-linux-gnu-binutils
build   aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu      gcc-aarch64-linux-gnu      aarch64-linux-gnu-gcc
build   aarch64-linux-gnu-g++ g++-aarch64-linux-gnu      gcc-c++-aarch64-linux-gnu  aarch64-linux-gnu-gcc
build   libc.a                libc6-dev-arm64-cross      -                          aarch64-linux-gnu-glibc
TABLE
  fi
}

say() { printf '%s\n' "$*" >&2; }

# The first on PATH. Debian can have dnf beside apt, and Fedora the reverse.
package_manager() {
  local folder manager managers=(dnf pacman apt-get) folders
  [[ -e $system_root/etc/debian_version ]] && managers=(apt-get dnf pacman)
  IFS=: read -ra folders <<<"$PATH"
  for folder in "${folders[@]}"; do
    for manager in "${managers[@]}"; do
      [[ -x $folder/$manager ]] && echo "$manager" && return
    done
  done
  echo none
}

as_root() {
  if [[ $(id -u) == 0 ]]; then
    "$@"
  elif type -P sudo >/dev/null; then
    sudo "$@"
  else
    say "There is no sudo here. Run this as root, and then try again: $*"
    return 1
  fi
}

# install_with MANAGER PACKAGE...
install_with() {
  case $1 in
    apt-get)
      as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${@:2}"
      ;;
    dnf) as_root dnf install -y "${@:2}" ;;
    pacman) as_root pacman -S --needed --noconfirm "${@:2}" ;;
  esac >&2 </dev/null
}

# Fails only if it cannot be root. What needs a package that is missing says so itself.
install_packages() {
  (($# > 0)) || return 0
  local manager package failed=()
  manager=$(package_manager)
  if [[ $manager == none ]]; then
    say "Found none of apt, dnf and pacman. Trying without these (by their Debian names): $*"
    return 0
  fi
  say "Installing with $manager: $*"
  if [[ $manager == apt-get ]]; then
    as_root apt-get update -qq >&2 </dev/null || say "Could not update every package list; going on."
  fi
  install_with "$manager" "$@" && return
  as_root true 2>/dev/null || return 1
  # Each manager installs nothing if it lacks one of the names.
  for package in "$@"; do
    if (($# == 1)) || ! install_with "$manager" "$package"; then failed+=("$package"); fi
  done
  ((${#failed[@]} == 0)) || say "Could not install ${failed[*]}; going on without."
}

is_present() {
  if [[ $1 == *.h || $1 == *.hpp ]]; then
    [[ -e $system_root/usr/include/$1 || -e $system_root/usr/local/include/$1 ]]
  elif [[ $1 == *.a ]]; then
    # The compiler prints the bare name of a library that it cannot find.
    [[ $("$(type -P aarch64-linux-gnu-gcc || echo gcc)" "-print-file-name=$1" 2>/dev/null) == /* ]]
  else
    type -P "$1" >/dev/null
  fi
}

# install_needs GROUP...
install_needs() {
  local manager group probe apt dnf pacman package missing=()
  manager=$(package_manager)
  while read -r group probe apt dnf pacman; do
    [[ " $* " == *" $group "* ]] || continue
    is_present "$probe" && continue
    case $manager in
      dnf) package=$dnf ;;
      pacman) package=$pacman ;;
      *) package=$apt ;;
    esac
    [[ " - ${missing[*]} " == *" $package "* ]] || missing+=("$package")
  done < <(needs)
  install_packages "${missing[@]}"
}

# install_debian_packages PACKAGE..., for what works on Debian alone.
install_debian_packages() {
  if [[ $(package_manager) != apt-get ]]; then
    say "This needs Debian's packages: $*"
    return 1
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *" installed" ]] ||
      missing+=("$package")
  done
  install_packages "${missing[@]}"
}
