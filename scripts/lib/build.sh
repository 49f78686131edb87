# shellcheck shell=bash
# Configures and builds quietly, so that stdout is left to the tool.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$top/build
# shellcheck source=scripts/lib/packages.sh
source "$top/scripts/lib/packages.sh"

# configure FOLDER [OPTION...]
configure() {
  local folder=$1 output generator=()
  shift
  [[ -e $folder/CMakeCache.txt ]] || generator=(-G Ninja)
  output=$(cmake -S "$top" -B "$folder" "${generator[@]}" "$@" 2>&1) && return
  say "$output"
  return 1
}

# compile FOLDER [TARGET...]
compile() {
  local folder=$1
  shift
  cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:-all}" 2>&1 </dev/null |
    sed -u '/^ninja: no work to do/d; /Re-checking globbed directories/d' >&2
  return "${PIPESTATUS[0]}"
}

# install_current_toolchain FOLDER: the versions that Fedora Asahi Remix and Arch have.
install_current_toolchain() {
  [[ -x $1/bin/g++ ]] && return
  if ! type -P micromamba >/dev/null; then
    say "This needs micromamba on PATH, to install GCC 15 and the libraries from conda-forge."
    return 1
  fi
  say "Installing GCC 15 and current libraries from conda-forge in $1"
  micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge \
    gxx=15 fmt cli11 nlohmann_json gtest gmock 'unicorn>=2.1' >&2
}

# Puts ruff on PATH where the distribution has none, as Debian 12: from conda-forge if there is
# micromamba, and otherwise from its makers' package on PyPI.
install_ruff() {
  local folder=$build/ruff version=0.16.9
  type -P ruff >/dev/null && return
  PATH=$PATH:$folder/bin
  [[ -x $folder/bin/ruff ]] && return
  say "Installing ruff $version in $folder"
  if type -P micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge \
      "ruff=$version"
  else
    install_debian_packages python3-venv
    python3 -m venv "$folder"
    "$folder/bin/pip" install --quiet "ruff==$version"
  fi >&2
}

build_tool() {
  install_needs build
  [[ -e $build/build.ninja || -e $build/Makefile ]] || configure "$build" -DBUILD_TESTING=OFF
  compile "$build" m1pmu
}
