#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A recording holds only the samples that the gate or the region lets through.
. selftests/tap.sh
. selftests/tool/support/recording.sh

# holds_just "SYMBOL..." "SYMBOL..." ARGUMENT...: records; has each of the first, none of the second
holds_just()
{
	local symbol

	record "${USER_CLOCK[@]}" "${@:3}"
	profile
	for symbol in $1; do
		holds "$(samples ";$symbol\$")" '>' 5
	done
	for symbol in $2; do
		equal "$(samples ";$symbol\$")" 0
	done
}

honor()
{
	holds_just 'unlabelled enabled' disabled -- "$PROFILED" gate 100
	matches "$(<"$TMP/said")" 'the gate left out [0-9]+ samples'
	lacks "$(perf script -i "$DATA" -F event,ip,sym)" 'disabled|cgperf_label'
}

only_beside_a_neighbour()
{
	cgroup_make shared
	cgroup_start shared taskset -c 1 "$PROFILED" split 1000000
	holds_just enabled 'unlabelled disabled heavy' --cgroup shared --enter --gate only -- \
		taskset -c 1 "$PROFILED" gate 100
	cgroup_kill shared
}

has_worked()
{
	local fields

	read -ra fields <"/proc/$1/stat"
	((fields[13] > 20))
}

mid_section()
{
	taskset -c 3 chrt -f 1 "$PROFILED" inside 1 &
	trap 'kill $!' EXIT
	wait_for has_worked $!
	taskset -pc 0-2 "$BASHPID"
	holds_just enabled '' -p "$!" --gate only -- "$PROFILED" split 100
	lacks "$(<"$TMP/said")" 'left out|dropped'
}

process_scope()
{
	hold "$PROFILED" -w -e -t 1 split 20
	holds_just heavy '' -p "$HELD" --gate only --gate-scope process -- "${RELEASE[@]}"
	echo >&7
	hold "$PROFILED" -w -e -t 1 split 20
	holds_just '' heavy -p "$HELD" --gate only -- "${RELEASE[@]}"
}

lost_labels()
{
	# shellcheck disable=SC2016
	holds_just enabled disabled -- taskset -c 0 sh -c \
		'kill -STOP $PPID; $0 flicker 45; kill -CONT $PPID; $0 flicker 10' "$PROFILED"
	matches "$(<"$TMP/said")" 'lost [1-9][0-9]* label changes'
}

without_the_module()
{
	module_unload
	refuses 'cannot honour --gate.*module' cgperf record -o "$DATA" --gate only -- true
	refuses 'cannot honour --region.*module' cgperf record -o "$DATA" --region parse -- true
	holds_just 'enabled disabled' '' -- "$PROFILED" gate 100
}

check "by default a command's disabled section is not in the file" honor
check "--gate only keeps the enabled section, on a CPU that is shared" only_beside_a_neighbour
check "--gate ignore keeps everything" \
	holds_just 'unlabelled enabled disabled' '' --gate ignore -- "$PROFILED" gate 100
check "--region keeps that region and those inside it" \
	holds_just 'heavy light' 'unlabelled leaf' --region parse -- "$PROFILED" regions 100
check "--region finds an inner region" \
	holds_just light 'heavy unlabelled leaf' --region lex -- "$PROFILED" regions 100
check "attaching in the middle of a section keeps it" mid_section
check "--gate-scope process lets one thread speak for another" process_scope
check "lost label changes are reported, and let nothing through" lost_labels
check "without the module an explicit gate is refused" without_the_module
finish
