#!/usr/bin/env bash
# scripts/run on made-up machines, with stand-ins for the package managers and the build.
set -euo pipefail
source_folder=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
failures=0

stand_in() {
  printf '#!/bin/sh\necho "%s $*" >>"%s/log"\n%s\n' "$1" "$work/machine" "${2:-}" \
    >"$work/machine/bin/$1"
  chmod +x "$work/machine/bin/$1"
}

# machine MANAGER ARCHITECTURE KERNEL UID: nothing is installed on it.
machine() {
  rm -rf "$work/machine"
  mkdir -p "$work/machine"/{bin,proc/device-tree,checkout/{build,kmod}}
  cp -r "$source_folder/scripts" "$work/machine/checkout"
  local tool
  for tool in bash cat dirname env grep mkdir nproc sed; do
    ln -s "$(type -P "$tool")" "$work/machine/bin"
  done
  stand_in "$1" "case \"\$*\" in *headers* | *devel-6*) mkdir -p '$work/machine/lib/modules/$3/build' ;; esac"
  stand_in uname "[ \"\$1\" = -m ] && echo $2 || echo $3"
  stand_in id "echo $4"
  stand_in sudo '"$@"'
  stand_in cmake
  stand_in make
  stand_in m1pmu 'echo results; exit 3'
  mv "$work/machine/bin/m1pmu" "$work/machine/checkout/build"
}

apple() { printf 'apple,j274\0apple,arm-platform\0' >"$work/machine/proc/device-tree/compatible"; }

run() {
  local status=0
  PATH=$work/machine/bin M1PMU_SYSTEM_ROOT=$work/machine "$work/machine/checkout/scripts/run" \
    sweep 'a b' >"$work/machine/out" 2>"$work/machine/err" || status=$?
  echo "status $status" >>"$work/machine/log"
}

# expect FILE PATTERN, or expect FILE '!' PATTERN
expect() {
  local found=yes wanted=yes
  [[ $2 == '!' ]] && wanted=no
  grep -qE -- "${*: -1}" "$work/machine/$1" || found=no
  [[ $found == "$wanted" ]] && return
  echo "FAILED at line ${BASH_LINENO[0]}: $*"
  cat "$work/machine/$1"
  failures=$((failures + 1))
}

machine apt-get x86_64 6.1.0-1-amd64 1000
run
expect err 'Installing with apt-get: g\+\+ .*libunicorn-dev.* binutils-aarch64-linux-gnu'
expect log 'apt-get install .* gcc-aarch64-linux-gnu .*libc6-dev-arm64-cross'
expect log '^sudo .*apt-get install .*libfmt-dev'
expect log '!' 'headers|^make'
expect log '^m1pmu sweep a b'
expect log '^status 3'
expect out '!' 'Installing'

machine dnf aarch64 6.12.4-400.asahi.fc41.aarch64+16k 0
apple
run
expect log '^dnf install -y gcc-c\+\+ .*json-devel.* glibc-static'
expect log '^dnf install -y kernel-16k-devel-6.12.4-400.asahi.fc41.aarch64$'
expect log '!' '^sudo|aarch64-linux-gnu|insmod'
expect log '^make -C .*/kmod'
expect err 'sudo insmod .*/kmod/m1pmu.ko'

# The headers are gone from the repository. The second run gives the advice without asking again.
machine dnf aarch64 6.12.4-400.asahi.fc41.aarch64+16k 1000
apple
stand_in dnf 'case "$*" in *16k-devel*) exit 1 ;; esac'
run
expect log '^sudo dnf install -y kernel-16k-devel'
rm "$work/machine/log"
run
expect log '!' 'kernel-16k-devel'
expect err 'sudo dnf upgrade.*reboot'
expect log '^m1pmu sweep'

machine pacman aarch64 6.12.4-asahi-1-ARCH 1000
apple
run
expect log '^pacman -S --needed --noconfirm linux-asahi-headers'
expect err 'sudo insmod'

machine apt-get aarch64 6.12.4-asahi 1000
apple
stand_in make 'exit 1'
run
expect log 'apt-get install .* linux-headers-6.12.4-asahi$'
expect err 'did not build'
expect log '^m1pmu sweep'

machine apt-get x86_64 6.1.0-1-amd64 1000
rm "$work/machine/bin/sudo"
run
expect err 'Run this as root'
expect log '^status 1'

# A manager installs nothing if it lacks one name. The rest must still arrive, and the tool run.
for lacking in pacman:unicorn:icu dnf:unicorn-devel:libicu-devel apt-get:libunicorn-dev:libicu-dev; do
  IFS=: read -r manager absent later <<<"$lacking"
  machine "$manager" aarch64 6.12.4-asahi 1000
  stand_in "$manager" "case \" \$* \" in *' $absent '*) exit 1 ;; esac
    echo \"\$*\" >>'$work/machine/installed'"
  run
  expect installed ninja
  expect installed " $later\$"
  expect err "Could not install $absent; going on"
  expect log '^m1pmu sweep'
done

# Arch has no libcsv. Each of these is in its core or extra repository.
in_arch='(gcc|glibc|cmake|ninja|pkgconf|cli11|fmt|nlohmann-json|unicorn|libelf|libplist|icu|perf)'
machine pacman x86_64 6.12.4-arch1-1 0
run
expect log "^pacman -S --needed --noconfirm( $in_arch| aarch64-linux-gnu-(binutils|gcc|glibc))+\$"

# A header in a folder, and one with no folder, each show that their package is there.
machine apt-get x86_64 6.1.0-1-amd64 1000
mkdir -p "$work/machine/usr/include/fmt"
touch "$work/machine/usr/include/"{fmt/format.h,libelf.h}
run
expect log 'apt-get install .*libunicorn-dev'
expect log '!' 'libfmt-dev|libelf-dev'

# The include rule, which must be able to fail.
for wrong in analysis:backend/backend.h chip:host/process.h backend:render/format/table.h \
  experiment:sim/model/core.h; do
  rm -rf "$work/src"
  mkdir -p "$work/src/${wrong%:*}"
  echo "#include \"${wrong#*:}\"" >"$work/src/${wrong%:*}/file.h"
  if "$source_folder/scripts/check-includes" "$work/src" >/dev/null; then
    echo "FAILED: check-includes let $wrong through"
    failures=$((failures + 1))
  fi
done

# So must the rule against cycles, here by way of a third folder.
rm -rf "$work/src"
mkdir -p "$work/src/snippet/"{a,b}
echo '#include "snippet/b/file.h"' >"$work/src/snippet/a/file.h"
echo '#include "snippet/file.h"' >"$work/src/snippet/b/file.h"
"$source_folder/scripts/check-includes" "$work/src"
echo '#include "snippet/a/file.h"' >"$work/src/snippet/file.h"
if "$source_folder/scripts/check-includes" "$work/src" >/dev/null 2>&1; then
  echo "FAILED: check-includes let a cycle through"
  failures=$((failures + 1))
fi

# And the rule against two types of one name.
: >"$work/src/snippet/file.h"
"$source_folder/scripts/check-includes" "$work/src"
printf 'namespace m1pmu {\nstruct Twice {\n' | tee -a "$work/src/snippet/"{a,b}/file.h >/dev/null
if "$source_folder/scripts/check-includes" "$work/src" >/dev/null; then
  echo "FAILED: check-includes let two types of one name through"
  failures=$((failures + 1))
fi
((failures == 0))
