# shellcheck shell=sh disable=SC2154
# timeline on the native backend. In the guest a cycle is an instruction.

printf '//@ unroll 200\nadd x0, x0, #1\n' >adds.s
printf '1: b 1b\n' >endless.s

timeline() {
  run as_user m1pmu timeline --experimental --samples 3 --json "$@"
}

draws_the_adds() {
  timeline adds.s -e instructions --cycles 20:400:20 "$@"
  exited 0 && json '.source.backend == "native" and (.results[0].series[0].points |
    .[0].cycle == 20 and .[4].cycle == 100 and (.[4].mean - .[0].mean | . >= 78 and . <= 82)
    and .[-1].min == 200)'
}

only_cpu 1

timeline adds.s
check "timeline without the module names the remedy" exited 3 insmod

load_module
run as_user m1pmu timeline adds.s
check "timeline needs --experimental" exited 2 --experimental

timeline adds.s --svg refused.svg
check "timeline fails where the counters do not freeze" exited 1
check "timeline says what its self-test saw" json '.results[0] | (has("series") | not) and
  (.error.message | test("self-test failed.*after 500 cycles.*read 3[0-9]{4}"))'
check "timeline draws nothing after a failed self-test" test ! -e refused.svg

emulator freeze 1
check "timeline draws where the counters freeze" draws_the_adds --svg drawn.svg
check "timeline writes its SVG" grep -q '<polyline' drawn.svg

timeline endless.s --timeout 0.05
check "timeline stops endless code" json '.results[0].error.kind == "timeout"'

interrupted_timeline() {
  as_user m1pmu timeline adds.s --experimental --samples 100000 &
  sleep 0.1
  kill -INT $!
  wait $!
}

run interrupted_timeline
check "timeline stops on Ctrl-C" exited 130
check "timeline works after a timeout and Ctrl-C" draws_the_adds

unload_module
first_cpu_is 0x611f0990
only_cpu 0
load_module force=1
timeline adds.s
check "timeline refuses a part that is in no table" exited 2 'in no table'
unload_module
