#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A recording holds only the samples that the gate or the region lets through.
. selftests/tap.sh
. selftests/tool/support/recording.sh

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

# The load has a function of its own for each region. Samples in ld.so or libc can be in any.
sorts_by_region()
{
	local pair

	cgroup_make regions
	record "${USER_CLOCK[@]}" "$@" -- "$PROFILED" regions 100
	profile --sort region,symbol
	for pair in '\[none\];unlabelled' 'parse;heavy' 'parse/lex;light' 'parser;leaf'; do
		holds "$(samples "^$pair\$")" '>' 5
		equal "$(samples "^$pair\$")" "$(samples ";${pair#*;}\$")"
	done
}

regions_of_a_cgroup()
{
	sorts_by_region --cgroup regions --enter --regions
	equal "$(perf_samples -i "$DATA")" "$(samples ';heavy$')"
	record "${USER_CLOCK[@]}" --cgroup regions --enter -- "$PROFILED" regions 10
	refuses 'carry no region.*--regions' cgperf report -i "$DATA" --sort region
}

without_the_module()
{
	module_unload
	refuses 'cannot honour --gate.*module' cgperf record -o "$DATA" --gate only -- true
	refuses 'cannot honour --region.*module' cgperf record -o "$DATA" --region parse -- true
	refuses 'cannot honour --regions.*module' cgperf record -o "$DATA" --regions -- true
	holds_just 'enabled disabled' '' -- "$PROFILED" gate 100
}

check "by default a command's disabled section is not in the file" honor
check "--gate only keeps the enabled section, on a CPU that is shared" only_beside_a_neighbour
check "--region keeps that region and those inside it" \
	holds_just 'heavy light' 'unlabelled leaf' --region parse -- "$PROFILED" regions 100
check "report sorts a command's samples by region" sorts_by_region
check "with --regions a cgroup's too, and perf reads the file" regions_of_a_cgroup
check "attaching in the middle of a section keeps it" mid_section
check "without the module an explicit gate is refused" without_the_module
finish
