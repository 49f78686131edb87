# shellcheck shell=sh disable=SC2154
# The lease against other tasks, users, perf, idle and hotplug, with the CPUs running in parallel.

# These tests stage deep idle themselves: between leases it would lose the values "as before".
emulator idle_is_deep 0
load_module || exit
hostile cases "$only" || exit
[ "$rounds" -eq 0 ] || hostile rounds "$rounds" "$seed"
