#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each kind of target gives the profile that its load is known to have.
. selftests/tap.sh
. selftests/tool/support/recording.sh

a_command_and_its_children()
{
	local status=0

	record -- sh -c "$PROFILED split 120; exit 7" || status=$?
	equal "$status" 7
	matches "$(<"$TMP/said")" 'wrote [0-9]+ samples of cpu-clock'
	profile
	three_to_one 'heavy$' 'light$'
	holds "$(samples 'mmap_region|page_fault|addr_fault|spin_unlock')" '>' 0
}

threads_older_than_the_recording()
{
	local ids

	hold "$PROFILED" -w -t 3 split 40
	record "${USER_CLOCK[@]}" -a -- "${RELEASE[@]}"
	profile
	three_to_one '^profiled;heavy$' '^profiled;light$'
	ids=$(perf script -i "$DATA" --show-task-events -F pid,tid |
		sed -n "s/.*PERF_RECORD_FORK($HELD:\([0-9]*\)):(\(.*\))/\1 \2/p")
	matches "$ids" "^$HELD $BASHPID:$BASHPID("$'\n'"[0-9]+ $HELD:$HELD){4}\$"
}

has_no_main_thread()
{
	[[ $(<"/proc/$HELD/status") == *zombie* ]]
}

a_process_without_its_main_thread()
{
	hold "$PROFILED" -w -x -t 2 split 30
	wait_for has_no_main_thread
	record "${USER_CLOCK[@]}" -p "$HELD" -- "${RELEASE[@]}"
	profile
	holds "$(samples 'heavy$')" '>' 20
	equal "$(cgperf report -i "$DATA" --pid "$HELD" --sort tid,symbol | grep -c heavy)" 2
}

one_thread()
{
	local tasks

	hold "$PROFILED" -w -t 3 plugin 20
	tasks=("/proc/$HELD/task"/*)
	record "${USER_CLOCK[@]}" -t "${tasks[2]##*/}" -- "${RELEASE[@]}"
	profile
	holds "$(samples '^renamed;adler32')" '>' 10
	equal "$(samples .)" "$(profile --tid "${tasks[2]##*/}" >/dev/null; samples .)"
}

a_cgroup_and_who_joins_it()
{
	cgroup_make watched/below other
	cgroup_start other "$PROFILED" nested 1000000
	hold "$PROFILED" -w split 50
	record "${USER_CLOCK[@]}" --cgroup watched,watched/below -- \
		sh -c "echo $HELD >$CG/watched/below/cgroup.procs"' && "$@"' sh "${RELEASE[@]}"
	cgroup_kill other
	profile --cgroup /watched/below
	holds "$(samples '^profiled;heavy$')" '>' 20
	profile
	equal "$(samples 'leaf$')" 0
}

a_user_without_privilege()
{
	mkdir -m 777 "$TMP/open"
	cp "$BUILD/cgperf" "$PROFILED" "$TMP/open/"
	DATA=$TMP/open/perf.data
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	PERF_BUILDID_DIR=$TMP/open/cache setpriv --reuid 65534 --regid 65534 --clear-groups \
		"$TMP/open/cgperf" record -F 1000 -o "$DATA" "$TMP/open/profiled" split 50
	profile
	holds "$(samples 'heavy$')" '>' 20
}

check "a command and its children split 3:1, and its status is passed on" a_command_and_its_children
check "threads older than record -a split 3:1, under the right ids" threads_older_than_the_recording
check "-p resolves a process whose main thread has exited" a_process_without_its_main_thread
check "-t samples one thread, and follows dlopen and a rename" one_thread
check "--cgroup resolves who joins it later, and samples nobody else" a_cgroup_and_who_joins_it
check "a user without privilege records a command" a_user_without_privilege
finish
