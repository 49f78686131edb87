# shellcheck shell=sh disable=SC2154
# An M3, for which Linux has no perf driver: a lease reserves nothing, and the rest is the same.

emulator idle_is_deep 0
load_module || exit
hostile cases "$only"
