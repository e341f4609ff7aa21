#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The races, losses and rarer options of record.
# guest: -k 6.1
# guest: -k 6.12
# timeout: 900
. selftests/tap.sh
. selftests/tool/support/recording.sh

threads_that_start_meanwhile()
{
	hold "$LOAD/newcomers"
	cgperf record -o "$DATA" --gate ignore -e syscalls:sys_enter_getppid -p "$HELD" -- \
		"${RELEASE[@]}" 2>"$TMP/said"
	matches "$(<"$TMP/said")" "wrote $(<"$TMP/answer") samples"
	equal "$(perf script -i "$DATA" -F tid,event | sort -u | wc -l)" "$(<"$TMP/answer")"
}

a_cgroup_made_later()
{
	record "${USER_CLOCK[@]}" -- \
		sh -c "mkdir $CG/later; echo 0 >$CG/later/cgroup.procs; $PROFILED split 20"
	matches "$(cgperf report -i "$DATA" --sort cgroup,symbol | head)" '/later +(\[\.\] )?heavy'
}

one_cpu()
{
	# shellcheck disable=SC2016
	record "${USER_CLOCK[@]}" -C 1 -- taskset -c 2 bash -c "$PROFILED nested 20
		coproc $PROFILED -w split 20"'
		read -r -u "${COPROC[0]}"
		taskset -apc 1 $!
		printf "\n\n" >&"${COPROC[1]}"
		wait'
	profile
	holds "$(samples '^profiled;heavy$')" '>' 10
	equal "$(samples 'leaf$')" 0
}

ends_with_the_process()
{
	hold "$PROFILED" -w split 10
	rm -f "$DATA"
	record "${USER_CLOCK[@]}" -p "$HELD" &
	wait_for has_grown 1000
	printf '\n\n' >&7
	wait $!
	matches "$(<"$TMP/said")" wrote
}

perf_opens_our_pipe()
{
	cgperf record "${USER_CLOCK[@]}" -F 1000 -o - -- sh -c "echo noise; $PROFILED split 30" |
		cat >"$DATA"
	profile
	holds "$(samples 'heavy$')" '>' 10
	equal "$(perf_samples -i - <"$DATA")" "$(samples 'heavy$')"
}

frame_pointers()
{
	record "${USER_CLOCK[@]}" -g -- "$PROFILED" framed 200
	profile
	holds "$(samples 'framed;framed_leaf$')" '>' 10
}

losses_are_counted()
{
	local written lost

	# shellcheck disable=SC2016
	cgperf record --gate ignore -o "$DATA" -e syscalls:sys_enter_read -- taskset -c 0 sh -c \
		'kill -STOP $PPID; dd if=/dev/zero of=/dev/null bs=1 count=9000; kill -CONT $PPID' \
		2>"$TMP/said"
	[[ $(<"$TMP/said") =~ wrote\ ([0-9]+).*lost\ ([0-9]+)\ samples ]] || fail "$(<"$TMP/said")"
	written=${BASH_REMATCH[1]} lost=${BASH_REMATCH[2]}
	near $((written + lost)) 9000 0 50
	matches "$(cgperf report -i "$DATA" --sort comm 2>&1)" "$lost"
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

check "-p samples each thread that starts meanwhile exactly once" threads_that_start_meanwhile
check "samples name a cgroup that was made later" a_cgroup_made_later
check "-C samples only that CPU, and resolves what started on another" one_cpu
check "-p ends when the process does" ends_with_the_process
check "perf script reads our pipe, and agrees" perf_opens_our_pipe
check "-g follows frame pointers" frame_pointers
check "what is written and what is lost add up" losses_are_counted
check "--gate-scope process lets one thread speak for another" process_scope
check "lost label changes are reported, and let nothing through" lost_labels
check "--gate ignore keeps everything" \
	holds_just 'unlabelled enabled disabled' '' --gate ignore -- "$PROFILED" gate 100
check "--region finds an inner region" \
	holds_just light 'heavy unlabelled leaf' --region lex -- "$PROFILED" regions 100
finish
