#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Hardware counters, against loops of a known number of instructions. The emulated PMU of one CPU
# also counts what the others execute, so there is only one.
# guest: -k arm64 -i -c 1

. selftests/tap.sh
. selftests/tool/support/counting.sh

cgroup_make a rival

# beside_a_rival EVENTS
beside_a_rival()
{
	cgroup_start rival "$STEPS" loop=100000
	count --cgroup a --enter -e "$1" -- "$STEPS" loop=300
	cgroup_kill rival
}

attributes_instructions()
{
	beside_a_rival '{instructions,cycles},context-switches'
	holds "$(value context-switches)" '>' 10
	near "$(value instructions)" 300e6 2
	near "$(value cycles)" 300e6 2
	equal "$(pick pcnt-running event=instructions) $(pick source event=cycles)" '100.00 module'
}

scales_multiplexed_events()
{
	local i events=instructions/name=pinned/D

	for i in {1..10}; do
		events+=,instructions/name=i$i/
	done
	beside_a_rival "$events"
	equal "$(pick pcnt-running event=pinned)" 100.00
	for i in {1..10}; do
		holds "$(pick pcnt-running "event=i$i")" '<' 90
		near "$(value "i$i")" 300e6 10
	done
}

pinned_events_that_do_not_fit()
{
	local i events=task-clock

	for i in {1..7}; do
		events+=,instructions/name=i$i/D
	done
	count --cgroup a --enter -e "$events" -- "$STEPS" loop=10
	equal "$(grep -c '<not counted>' "$TMP/counts")" 1
}

counts_a_section()
{
	count --gate only -e instructions "$STEPS" loop=500 enable loop=10 disable loop=490
	near "$(value instructions)" 10e6 2
}

spellings_agree()
{
	local name

	count -e instructions:u,r8:u,inst_retired:u,INST_RETIRED:u "$STEPS" loop=20
	for name in instructions r8 inst_retired INST_RETIRED; do
		near "$(value "$name:u")" 20e6 2
	done
	matches "$(cgperf list hardware)" instructions
}

counts_itself()
{
	matches "$("$BUILD/examples/self" '{instructions:u,page-faults}')" \
		'instructions:u [0-9]{4,5} .page-faults 100[0-9] '
}

check "a loop is attributed to its cgroup while another competes" attributes_instructions
check "more events than counters are scaled" scales_multiplexed_events
check "a pinned event that does not fit is not counted" pinned_events_that_do_not_fit
check "a section of 10 M instructions in 1,000 M" counts_a_section
check "generic, raw and sysfs names count the same" spellings_agree
check "a program counts its own instructions" counts_itself
finish
