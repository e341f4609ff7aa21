#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# How a run of cgperf stat starts, is steered and ends.
# timeout: 600
. selftests/tap.sh
. selftests/tool/support/stat.sh

NOBODY=(setpriv --reuid 65534 --regid 65534 --clear-groups)

status_of()
{
	local status=0

	"$@" >&2 || status=$?
	echo "$status"
}

status_is_the_commands()
{
	equal "$(status_of cgperf stat sh -c 'kill -USR1 $$')" 138
	equal "$(status_of cgperf stat /no/such/program)" 127
	equal "$(status_of cgperf stat /etc/passwd)" 126
}

command_gets_nothing_of_ours()
{
	local show=(sh -c 'ls /proc/self/fd; exec grep -E "^Sig(Blk|Ign)" /proc/self/status')

	equal "$(cgperf stat -o "$OUT" --cgroup / "${show[@]}")" "$("${show[@]}")"
}

# A command with a child of its own, which it does not pass signals to.
FAMILY=(sh -c "sleep 1000 & echo \$\$ \$! >$TMP/family; wait")

family_is_gone()
{
	local parent child

	read -r parent child <"$TMP/family"
	rm "$TMP/family"
	has_ended "$parent"
	has_ended "$child"
}

signal_prints_and_leaves_no_child()
{
	stat_start -x, -e task-clock "${FAMILY[@]}"
	wait_for test -s "$TMP/family"
	stat_stop "$1"
	matches "$(<"$OUT")" '^[0-9.]+,msec,task-clock,'
	family_is_gone
}

closed_pipe_ends_the_run()
{
	cgperf stat -x, -I 20 --log-fd 1 "${FAMILY[@]}" 2>"$TMP/errors" |
		wait_for test -s "$TMP/family"
	equal "${PIPESTATUS[0]}" 1
	matches "$(<"$TMP/errors")" 'cannot write the counts.*Broken pipe'
	family_is_gone
}

full_disk_ends_the_run()
{
	mkdir "$TMP/disk"
	mount -t tmpfs -o size=4k none "$TMP/disk"
	refuses 'cannot write the counts.*No space left' \
		cgperf stat -j -a -A -e cs -I 10 -o "$TMP/disk/counts" "${FAMILY[@]}"
	[[ -s $TMP/disk/counts ]]
	umount "$TMP/disk"
	[[ ! -s $TMP/family ]] || family_is_gone
}

file_is_replaced_or_appended_to()
{
	echo old >"$OUT"
	cgperf stat -x, -e cs -o "$OUT" true
	cgperf stat -x, -e faults -o "$OUT" --append true
	equal "$(cut -d, -f3 "$OUT")" $'cs\nfaults'
}

delay_leaves_out_the_start()
{
	matches "$(cgperf stat -x, -e faults -D 600000 true 2>&1)" '^<not counted>'
	matches "$(cgperf stat -x, -e cpu-clock -C 0 -D 20 --timeout 20 2>&1)" '^[1-9]'
}

repeat_gives_mean_and_variance()
{
	local once

	cgperf stat -x, -o "$OUT" -e syscalls:sys_enter_chdir -r 3 \
		sh -c "echo >>$TMP/runs; while read -r _; do cd /; done <$TMP/runs"
	once=$(cut -d, -f1,4 "$OUT")
	equal "$once" 2,28.87%
}

strict_fails_on_what_was_not_counted()
{
	cgperf stat --strict -e task-clock -o "$OUT" true
	refuses '--strict: cycles is not supported' cgperf stat --strict -e cycles -o "$OUT" true
	refuses '--strict: counting was never enabled' \
		cgperf stat --strict -e cs -D -1 -o "$OUT" true
}

control_takes_descriptors()
{
	mkfifo "$TMP"/{commands,answers}
	exec 6<>"$TMP/commands" 7<>"$TMP/answers"
	cgperf stat -x, -o "$OUT" -e syscalls:sys_enter_chdir -D -1 --control fd:6,7 bash -c \
		'cd /; echo enable >&6; read -r -d "" <&7; cd /; cd /'
	equal "$(cut -d, -f1 "$OUT")" 2
	refuses 'descriptor 5 is not open' cgperf stat --control fd:5 true 5>&-
}

degraded_figures_are_called_so()
{
	local limit=/sys/module/cgperf/parameters/max_bytes before table

	before=$(<"$limit")
	cgroup_make full/new
	table=$(cgperf stat --cgroup full -e task-clock sh -c \
		"echo 0 >$limit; echo 0 >$CG/full/new/cgroup.procs; sleep 0.01" 2>&1)
	echo "$before" >"$limit"
	matches "$table" 'degraded: the module lacked room'
}

privilege_is_asked_for()
{
	cp "$BUILD/cgperf" "$TMP/"
	refuses 'CAP_PERFMON|root' "${NOBODY[@]}" "$TMP/cgperf" stat --cgroup / echo started
	refuses 'CAP_PERFMON|root' unshare -Ur cgperf stat --cgroup / echo started
}

on_terminal()
{
	script -qec "$*" /dev/null </dev/null
}

color_is_for_terminals()
{
	export TERM=xterm
	matches "$(on_terminal cgperf stat -e cs true)" $'\e\\[1m'
	lacks "$(NO_COLOR=1 on_terminal cgperf stat -e cs true)" $'\e'
	lacks "$(cgperf stat -e cs true 2>&1)" $'\e'
}

table_has_regions_and_gate_notes()
{
	local table

	table=$(cgperf stat -e task-clock --per-region "$LOAD/steps" enable begin=parse end \
		begin=parse end disable spin=20 2>&1)
	matches "$table" 'region +calls.* parse +2 '
	matches "$table" 'left out [0-9.]+% of the time.*use --gate only'
}

neighbor_is_shown()
{
	cgroup_make hog victim
	spin hog "$LAST_CPU"
	stat_start --cgroup victim --neighbors -e task-clock
	burst victim 200
	stat_stop
	cgroup_remove hog
	matches "$(<"$OUT")" 'waited behind.*victim .* [1-9][0-9]*% hog'
}

fallback_is_said_once_and_not_among_records()
{
	module_unload
	equal "$(cgperf stat -r 2 -e cs true 2>&1 | grep -c modprobe)" 1
	matches "$(on_terminal cgperf stat -x, -e cs true)" modprobe
	matches "$(cgperf stat -x, -e cs true 2>&1)" $'^[0-9]+,,cs,[^\n]*$'
	refuses 'module' cgperf stat --strict -e cs true
	refuses 'module' cgperf stat --neighbors true
}

check "the status is the command's, or says why it did not run" status_is_the_commands
check "the command inherits no descriptor or signal mask of ours" command_gets_nothing_of_ours
check "SIGINT prints the counts and leaves no child" signal_prints_and_leaves_no_child INT
check "SIGTERM prints the counts and leaves no child" signal_prints_and_leaves_no_child TERM
check "a closed pipe ends the run" closed_pipe_ends_the_run
check "a full disk ends the run" full_disk_ends_the_run
check "-o replaces a file and --append adds to it" file_is_replaced_or_appended_to
check "-D leaves out the start" delay_leaves_out_the_start
check "-r gives the mean and its error" repeat_gives_mean_and_variance
check "--strict fails on what was not counted" strict_fails_on_what_was_not_counted
check "--control takes descriptors" control_takes_descriptors
check "figures that the module had no room for are called degraded" degraded_figures_are_called_so
check "a user, and root of a user namespace, are told what they lack" privilege_is_asked_for
check "colour is for terminals without NO_COLOR" color_is_for_terminals
check "the table has regions and the gate's notes" table_has_regions_and_gate_notes
check "the table names a neighbour" neighbor_is_shown
check "a fallback is said once, and never among records" fallback_is_said_once_and_not_among_records
finish
