#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Figures that could be misread: each has one meaning, or a note that says what it is.
#
# guest: -k newest -c 4

. selftests/tap.sh
. selftests/tool/support/counting.sh
. selftests/tool/support/exporter.sh
. selftests/tool/support/stalling.sh

memory_stall()
{
	cgroup_make tight
	export_start
	count_start --cgroup tight -e memory-stall
	stall_on_memory tight
	matches "$(cgperf top -n 1 -I 200 --cgroup tight -s memory-stall)" \
		'MEM% +IO% .*CGROUP\s+(\S+ +){10}[1-9][0-9]+\.[0-9] .* memory  /tight'
	cgroup_kill tight
	count_stop
	scrape
	near "$(value memory-stall)" "$(pressure tight memory)" 1
	near "$(series 'subtree_memory_stall_seconds_total{id="/tight"}')e3" \
		"$(pressure tight memory)" 1
	near "$(series 'system_seconds_total{id="/tight"}')e6" "$(cgroup_stat tight system_usec)" 1
}

top_lists_processes()
{
	local frame

	cgroup_make hog
	cgroup_start hog "$STEPS" name=hog spin=600000
	frame=$(cgperf top -n 1 --view processes --cgroup hog)
	matches "$frame" "PROCESS.* /hog"$'\n'" +(9|10)[0-9]\\.[0-9] [0-9. a-z-]* hog-$!"$'\n'
	cgroup_kill hog
}

region_has_no_duration()
{
	count --per-region -e duration_time "$STEPS" begin=part spin=20 end spin=100
	equal "$(value duration_time region=part)" '<not counted>'
}

idle_modifiers_are_noted()
{
	local text

	text=$(cgperf stat -e cs:u,task-clock:u,cpu-clock:k,wait-time:u,faults:u,cs true 2>&1)
	for event in cs:u task-clock:u cpu-clock:k wait-time:u; do
		matches "$text" "$event: the modifier has no effect"
	done
	lacks "$text" '(faults:u| cs): the'
}

stock_modifiers()
{
	matches "$(cgperf stat -e cs:u,task-clock:u "$STEPS" naps=5 2>&1)" \
		' 0 +cs:u.*'$'\n''[^:]*task-clock:u: the modifier has no effect[^:]*$'
}

short_waits_have_units()
{
	matches "$(cgperf stat --neighbors -e cs chrt -f 1 "$STEPS" naps=200 2>&1)" \
		'behind'$'\n''( +[1-9][0-9.]* [num]?s){3} '
}

# has_keys_of PERF
has_keys_of()
{
	local options=(-j -a --per-core -e cpu-clock --timeout 100) keys='[.[] | keys[]] | unique[]'

	"$1" stat "${options[@]}" -o "$TMP/perf"
	count "${options[@]}"
	grep '^{' "$TMP/perf" | jq -rs "$keys" >"$TMP/wanted"
	matches "$(<"$TMP/wanted")" 'aggregate-number|counters'
	equal "$(jq -rs "$keys" "$TMP/counts" | comm -13 - "$TMP/wanted")" ''
}

# The witness is task-clock, which no kernel has lost.
faulty_clock_is_named()
{
	local text warned=0

	text=$(cgperf stat -j -o "$TMP/counts" -e cpu-clock,task-clock "$STEPS" spin=200 2>&1)
	[[ $text != *'cpu-clock loses time'* ]] || warned=1
	echo "Linux $(uname -r): $(value cpu-clock) of $(value task-clock) ms; $text"
	equal "$warned" "$(awk "BEGIN { print $(value cpu-clock) < $(value task-clock) / 2 }")"
}

check "stat, top and export show a stall on memory.high" memory_stall
check "top --view processes shows which process it is" top_lists_processes
check "a region does not get the whole run's duration_time" region_has_no_duration
check "a modifier that has no effect is noted" idle_modifiers_are_noted
check "waits of microseconds have their unit" short_waits_have_units
check "-j has the keys of the oldest perf" has_keys_of "$OLDEST_PERF"
check "-j has the keys of the newest perf" has_keys_of "$NEWEST_PERF"
module_unload
check "stock events take the modifiers, but for a clock" stock_modifiers
check "a warning comes just where the kernel's cpu-clock loses time" faulty_clock_is_named
finish
