#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A cgroup's time as cgperf stat shows it, against cpu.stat, while cgroups come, go and nest.
. selftests/tap.sh
. selftests/tool/support/stat.sh

taskset -pc 0 $$ >/dev/null

# A task that is moved while it runs has up to a tick booked to the wrong side in cpu.stat.
TICK=10

steady_load_on_one_cpu()
{
	local before

	cgroup_make steady
	cgroup_start steady taskset -c 2 "${SPIN[@]}"
	wait_for grep -qx sh "/proc/$!/comm"
	freeze steady
	before=$(cgroup_stat steady usage_usec)
	stat_start -x, -A -e task-clock --cgroup steady --strict
	echo 0 >"$CG/steady/cgroup.freeze"
	run_for steady 2000
	freeze steady
	stat_stop
	near "$(grep ^CPU2, "$OUT" | cut -d, -f2)" "$(($(cgroup_stat steady usage_usec) - before))e-3" 1
	equal "$(grep -v ^CPU2, "$OUT" | cut -d, -f1,2)" $'CPU0,0.00\nCPU1,0.00\nCPU3,0.00'
	cgroup_remove steady
}

enter_starts_the_command_inside()
{
	cgroup_make entered
	equal "$(cgperf stat -x, -o "$OUT" --cgroup entered --enter cat /proc/self/cgroup)" 0::/entered
	holds "$(field entered)" '>' 0
	equal "$(cgperf stat -x, -o "$OUT" --cgroup entered cat /proc/self/cgroup)" 0::/
	equal "$(field entered)" 0.00
}

nested_load_shows_once_in_each()
{
	local deep=a/b/3/4/5/6/7/8/9/10/11/12 name

	cgroup_make $deep other
	stat_start -x, -e task-clock --cgroup a,a/b,$deep,other
	burst $deep 300
	stat_stop
	for name in a a/b $deep; do
		near "$(field "$name")" "$(used $deep)" 1 $TICK
	done
	equal "$(field other)" 0.00
	cgroup_remove a other
}

tree_has_own_and_total_shares_of_new_cgroups()
{
	cgroup_make top
	stat_start -x, -e task-clock --cgroup top --tree
	burst top 100
	cgroup_make top/new/leaf
	burst top/new/leaf 200
	stat_stop
	near "$(field top)" "$(used top)" 1 $((2 * TICK))
	near "$(field top 9)" "$(awk "BEGIN { print $(used top) - $(used top/new) }")" 1 $TICK
	near "$(field top/new/leaf 9)" "$(used top/new)" 1 $TICK
	equal "$(field top/new 9)" 0.00
	cgroup_remove top
}

pattern_takes_new_cgroups_and_no_others()
{
	cgroup_make job1 nojob
	stat_start -x, -e task-clock --for-each-cgroup '^job[0-9]+$'
	cgroup_make job22/inner
	burst job22/inner 100
	stat_stop
	equal "$(cut -d, -f4 "$OUT")" $'job1\njob22'
	near "$(field job22)" "$(used job22)" 1 $TICK
	cgroup_remove job1 job22 nojob
}

removed_cgroups_keep_their_figures()
{
	local gone

	cgroup_make a/b stays
	stat_start -j -e task-clock --cgroup a,a/b,stays
	burst a/b 200
	gone=$(used a/b)
	rmdir "$CG/a/b"
	burst stays 100
	stat_stop
	mapfile -t values < <(jq -r '."counter-value", .removed' "$OUT")
	near "${values[0]}" "$gone" 1 $TICK
	near "${values[2]}" "$gone" 1 $TICK
	near "${values[4]}" "$(used stays)" 1 $TICK
	equal "${values[1]} ${values[3]} ${values[5]}" 'null true null'
	cgroup_remove a stays
}

same_name_again_is_another_cgroup()
{
	local first

	cgroup_make a/b
	stat_start -j -e task-clock --cgroup a --tree
	burst a/b 200
	first=$(used a/b)
	rmdir "$CG/a/b"
	cgroup_make a/b
	burst a/b 100
	stat_stop
	near "$(jq -r 'select(.cgroup == "a/b" and .removed)."counter-value"' "$OUT")" "$first" 1 $TICK
	near "$(jq -r 'select(.cgroup == "a/b" and (.removed | not))."counter-value"' "$OUT")" \
		"$(used a/b)" 1 $TICK
	cgroup_remove a
}

time_splits_at_a_move()
{
	cgroup_make from to
	stat_start -x, -e task-clock --cgroup from,to
	cgroup_start from taskset -c 1 "${SPIN[@]}"
	run_for from 400
	echo $! >"$CG/to/cgroup.procs"
	run_for to 200
	freeze to
	stat_stop
	near "$(field from)" "$(used from)" 1 $((2 * TICK))
	near "$(field to)" "$(used to)" 1 $((2 * TICK))
	cgroup_remove from to
}

lone_spinner_shows_in_every_interval()
{
	local start

	cgroup_make alone
	cgroup_start alone taskset -c 3 "${SPIN[@]}"
	wait_for grep -qx sh "/proc/$!/comm"
	cgperf stat -x, -o "$OUT" -e task-clock --cgroup alone -I 50 --interval-count 8
	equal "$(awk -F, '$2 > 0' "$OUT" | wc -l)" 8

	start=${EPOCHREALTIME/./}
	cgperf stat -x, -o "$OUT" -e task-clock --cgroup / -C 3 --timeout 300
	holds "$(field /)" '<=' "$((${EPOCHREALTIME/./} - start))e-3"
	holds "$(field /)" '>=' 290
	cgroup_remove alone
}

idle_time_is_nobodys()
{
	cgperf stat -x, -o "$OUT" -e task-clock --cgroup / -C 3 --timeout 500
	holds "$(field / 7)" '<' 0.3
}

# The sum of the differences is the total, so none of them was negative and wrapped.
adds_up()
{
	mapfile -t sums < <(awk -F, '$1 ~ /summary/ { print sum; print $2 } { sum += $2 }' "$1")
	near "${sums[0]}" "${sums[1]}" 0 1
	holds "${sums[1]}" '<' 1e6
}

fast_readers_never_go_backwards()
{
	local read=(cgperf stat '-x,' -e task-clock --cgroup polled -I 1 --interval-count 100 --summary)

	cgroup_make polled
	cgroup_start polled taskset -c 1 "${SPIN[@]}"
	taskset -c 2 "${read[@]}" -o "$TMP/second" &
	"${read[@]}" -o "$OUT"
	wait $!
	adds_up "$OUT"
	adds_up "$TMP/second"
	cgroup_remove polled
}

none_is_dying()
{
	grep -qx 'nr_dying_descendants 0' "$CG/$1/cgroup.stat"
}

watched_cgroups_are_not_pinned()
{
	local i

	cgroup_make churn
	stat_start -x, -e task-clock --cgroup churn --tree -I 100
	cgroup_make churn/{1..30}
	(for i in {1..30}; do echo 0 >"$CG/churn/$i/cgroup.procs"; done)
	wait_for rmdir "$CG"/churn/30
	rmdir "$CG"/churn/{1..29}
	wait_for none_is_dying churn
	stat_stop
	cgroup_remove churn
}

killed_reader_lets_the_module_go()
{
	stat_start -x, --tree -I 1
	stat_stop KILL
	module_unload
	module_load
}

stock_events_agree_too()
{
	module_unload
	cgroup_make stock
	stat_start -j -e task-clock --cgroup stock
	burst stock 500
	stat_stop
	equal "$(jq -r .source "$OUT")" stock
	near "$(jq -r '."counter-value"' "$OUT")" "$(used stock)" 10 $TICK
}

check "a steady load is within 1% of cpu.stat, and on its CPU alone" steady_load_on_one_cpu
check "only --enter starts the command inside the cgroup" enter_starts_the_command_inside
check "a load 12 levels down shows once in each cgroup above" nested_load_shows_once_in_each
check "--tree has own and total shares, of new cgroups too" \
	tree_has_own_and_total_shares_of_new_cgroups
check "--for-each-cgroup takes new matches and nothing else" pattern_takes_new_cgroups_and_no_others
check "a removed cgroup keeps its figures, and so does its parent" removed_cgroups_keep_their_figures
check "a name that is used again is another cgroup" same_name_again_is_another_cgroup
check "time splits where a spinning task is moved" time_splits_at_a_move
check "a lone spinner shows in every interval, within the wall time" \
	lone_spinner_shows_in_every_interval
check "idle time is nobody's" idle_time_is_nobodys
check "two fast readers never go backwards" fast_readers_never_go_backwards
check "cgroups die while they are watched" watched_cgroups_are_not_pinned
check "the module unloads after its reader is killed" killed_reader_lets_the_module_go
check "without the module, stock events give the time" stock_events_agree_too
finish
