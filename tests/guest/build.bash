# shellcheck shell=bash disable=SC2154
# The part of ./run that builds what goes into the guest.

sysroot=$cache/sysroot
cross=aarch64-linux-gnu-
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# quietly NAME COMMAND...: shows the output only if the command fails.
quietly() {
  local log=$work/logs/build-$1.log
  echo "building $1"
  # In the background, since `set -e` has no effect inside a condition.
  "${@:2}" >"$log" 2>&1 &
  wait $! || {
    tail -n 60 "$log" >&2
    echo "tests/guest/run: building $1 failed; all of its output is in $log" >&2
    exit 1
  }
}

# kbuild writes beside the sources, so each kernel gets a copy of them.
copy_module_sources() {
  mkdir -p "$2"
  find "$1" -maxdepth 1 -type f \( -name '*.[ch]' -o -name Kbuild -o -name Makefile \
    -o -name check-headers \) ! -name '*.mod.c' -exec cp -p -t "$2" {} +
}

build_modules() {
  local headers=$cache/kernels/$1/headers
  local options=(-j"$jobs" ARCH=arm64 "CROSS_COMPILE=$cross" KCFLAGS=-Werror)
  copy_module_sources "$project/kmod" "$work/$1/kmod"
  make -C "$work/$1/kmod" KDIR="$headers" "${options[@]}" W=1 C=1 CF=-Wsparse-error
  copy_module_sources "$here/emulator" "$work/$1/emulator"
  make -C "$headers" M="$work/$1/emulator" "${options[@]}" modules
}

build_tests() {
  mkdir -p "$work/tests"
  make -C "$work/tests" -f "$here/Makefile" -j"$jobs" CC="${cross}gcc" CXX="${cross}g++"
}

# Each product/NAME.cpp is the CMake target guest_NAME.
tool_targets() {
  local source
  printf '%s\n' m1pmu
  for source in "$here"/product/*.cpp; do echo "guest_$(basename "$source" .cpp)"; done
}

build_tool() {
  local targets
  mapfile -t targets < <(tool_targets)
  cmake -S "$project" -B "$work/tool" --toolchain "$here/aarch64.cmake" \
    -DM1PMU_SYSROOT="$sysroot" -DM1PMU_SIM=ON -DBUILD_TESTING=OFF
  cmake --build "$work/tool" -j "$jobs" --target "${targets[@]}" libm1pmu libm1pmu_shared
  build_examples
}

# As a user builds them: against the installed library.
build_examples() {
  cmake --install "$work/tool" --component library --prefix "$work/installed"
  cmake -S "$project/examples" -B "$work/examples" --toolchain "$here/aarch64.cmake" \
    -DM1PMU_SYSROOT="$sysroot" -DCMAKE_STAGING_PREFIX="$work/installed" \
    -DCMAKE_REQUIRE_FIND_PACKAGE_benchmark=ON
  cmake --build "$work/examples" -j "$jobs"
}

# install_libraries ROOT FILE: the shared libraries that FILE needs, and theirs.
install_libraries() {
  local name library
  for name in $("${cross}readelf" -d "$2" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
    [[ ! -e $1/lib/$name ]] || continue
    library=$sysroot/usr/lib/aarch64-linux-gnu/$name
    [[ -e $library ]] || library=$sysroot/lib/aarch64-linux-gnu/$name
    cp -L "$library" "$1/lib/$name"
    install_libraries "$1" "$library"
  done
}

# install_program ROOT FILE [NAME]
install_program() {
  "${cross}strip" -o "$1/usr/bin/${3:-$(basename "$2")}" "$2"
  install_libraries "$1" "$2"
}

# Of Python's library, the guest gets only what the example imports.
install_examples() {
  local program python=usr/lib/python3.11
  "${cross}strip" -o "$1/lib/libm1pmu.so.1" "$work"/installed/lib*/libm1pmu.so.1
  for program in count_c count_benchmark count_region; do
    install_program "$1" "$work/examples/$program"
  done
  install_program "$1" "$sysroot/usr/bin/python3.11" python3
  (cd "$sysroot" && cp -r --parents -t "$1" \
    $python/{ctypes,encodings/{__init__,aliases,utf_8}.py,{os,struct,types}.py,lib-dynload/{_ctypes,mmap}.*})
  install_libraries "$1" "$1/$python"/lib-dynload/_ctypes.*
  cp "$project/examples/count.py" "$1/tests/product"
}

install_tool() {
  local target program library
  install_program "$1" "$sysroot/usr/bin/${cross}as" as
  install_program "$1" "$sysroot/usr/bin/${cross}ld.bfd" ld.bfd
  install_program "$1" "$sysroot/usr/bin/${cross}objdump" objdump
  for library in libc.a libgcc.a libgcc_eh.a; do
    install -D -t "$1/usr/lib" "$("${cross}gcc" -print-file-name=$library)"
  done
  install_program "$1" "$sysroot/usr/bin/jq"
  install_program "$1" "$sysroot/usr/bin/perf"
  for target in $(tool_targets); do
    program=$(find "$work/tool" -type f -name "$target" -executable -print -quit)
    [[ -n $program ]] || refuse "$target has not been built; leave out --no-build"
    install_program "$1" "$program"
  done
  cp -r "$here/product" "$1/tests"
  "${cross}gcc" -O2 -g -c -o "$1/tests/product/calls.o" "$here/product/calls.c"
  install_examples "$1"
  "${cross}gcc" -O2 -g -o "$1/tests/product/split" "$here/product/split.c"
}

archive() {
  chmod -R a+rX "$1"
  chmod 1777 "$1/tmp"
  (cd "$1" && find . | cpio --quiet -o -H newc -R 0:0)
}

pack_initramfs() {
  local root=$work/$1/root
  rm -rf "$root"
  mkdir -p "$root"/{bin,dev,etc,lib,proc,sys,tests,tmp,usr/bin}
  cp "$sysroot/bin/busybox" "$root/bin"
  cp "$here/init" "$root"
  cp -r "$here/check.sh" "$here/suites" "$project/kmod/check-headers" "$root/tests"
  "${cross}strip" --strip-debug -o "$root/m1pmu.ko" "$work/$1/kmod/m1pmu.ko"
  "${cross}strip" --strip-debug -o "$root/apple_pmu.ko" "$work/$1/emulator/apple_pmu.ko"
  printf '%s\n' root:x:0:0::/tmp:/bin/sh user:x:1000:1000::/tmp:/bin/sh >"$root/etc/passwd"
  echo ID=debian >"$root/etc/os-release"
  install_program "$root" "$work/tests/as_user"
  install_program "$root" "$work/tests/hostile"
  install_program "$root" "$work/tests/modes"
  archive "$root" >"$work/$1/initramfs"
  # The other suites' machines have no room for the tool's libraries.
  if among product "${suites[@]}"; then
    install_tool "$root"
    archive "$root" >"$work/$1/initramfs-product"
  fi
}
