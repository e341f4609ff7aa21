#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Times that a busy host would distort: idle time, a move between cgroups, a command's
# start, and the beat of intervals. At this guest's speed, khugepaged would run for 150 ms at once.
#
# guest: -k 6.12 -I -c 2 -a transparent_hugepage=never
. selftests/tap.sh
. selftests/tool/support/stat.sh

taskset -pc 0 $$ >/dev/null

# cpus_used EVENT: from the CSV of a run without --cgroup
cpus_used()
{
	awk -F, -v event="$1" '$3 == event { print $6 }' "$OUT"
}

# cpu.stat splits where the kernel's move begins, and cgperf where it ends. In between the kernel
# waits for the other CPU, whose turn in the emulator can be 100 ms away.
time_splits_at_a_move()
{
	cgroup_make from to
	stat_start -x, -e task-clock --cgroup from,to
	spin from 1
	run_for from 4000
	echo $! >"$CG/to/cgroup.procs"
	run_for to 4000
	freeze to
	stat_stop
	near "$(field from)" "$(used from)" 3
	near "$(field to)" "$(used to)" 3
	cgroup_remove from to
}

idle_time_is_nobodys()
{
	cgperf stat -x, -o "$OUT" -e task-clock --cgroup / -C 1 --timeout 5000
	holds "$(field /)" '<' 100
}

# The load shares a CPU with cgperf. The other is idle but for interrupts and kernel threads, which
# the emulator stretches to as much as 5% of the time, as they wait for their turn.
task_clock_leaves_out_idle_time()
{
	cgroup_make load
	spin load 0
	disown
	cgperf stat -x, -o "$OUT" -a -e task-clock,cpu-clock --timeout 10000
	near "$(cpus_used task-clock)" 1 10
	near "$(cpus_used cpu-clock)" 2 1
	cgperf stat -x, -o "$OUT" -a -e task-clock,wait-time --timeout 10000
	near "$(cpus_used task-clock)" 1 10
	cgroup_remove load
}

# User and system time also have what came before the exec, which task-clock has not.
command_times()
{
	local user system clock

	cgperf stat -x, -o "$OUT" -e user_time,system_time,task-clock "$LOAD/steps" fork spin=3000 join
	read -r user system clock < <(awk -F, '/^[0-9]/ { print $1 }' "$OUT" | paste -s)
	near $((user + system)) "${clock}e6" 5
	holds "$user" '>' "$system"
}

intervals_stay_on_their_grid()
{
	cgperf stat -x, -o "$OUT" -e cs -C 0 -I 40 --interval-count 30
	equal "$(awk -F, '/,cs,/ && $1 * 1000 % 40 < 2' "$OUT" | wc -l)" 30
}

check "time splits where a spinning task is moved" time_splits_at_a_move
check "idle time is nobody's" idle_time_is_nobodys
check "task-clock of -a leaves out idle time, whatever is counted beside it" \
	task_clock_leaves_out_idle_time
check "a command's user and system time include its children's" command_times
check "intervals do not drift" intervals_stay_on_their_grid
module_unload
check "without the module, idle time is nobody's" idle_time_is_nobodys
finish
