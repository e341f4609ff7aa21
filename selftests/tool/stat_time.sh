#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A cgroup's time as cgperf stat shows it, against cpu.stat.
. selftests/tap.sh
. selftests/tool/support/stat.sh

taskset -pc 0 $$ >/dev/null

steady_load_on_one_cpu()
{
	local before

	cgroup_make steady
	spin steady 2
	freeze steady
	before=$(cgroup_stat steady usage_usec)
	stat_start -x, -A -e task-clock --cgroup steady --strict
	echo 0 >"$CG/steady/cgroup.freeze"
	run_for steady 3000
	freeze steady
	stat_stop
	near "$(grep ^CPU2, "$OUT" | cut -d, -f2)" \
		"$(($(cgroup_stat steady usage_usec) - before))e-3" 1
	equal "$(grep -v ^CPU2, "$OUT" | cut -d, -f1,2)" $'CPU0,0.00\nCPU1,0.00\nCPU3,0.00'
	cgroup_remove steady
}

enter_starts_the_command_inside()
{
	cgroup_make entered
	equal "$(cgperf stat -x, -o "$OUT" --cgroup entered --enter cat /proc/self/cgroup)" \
		0::/entered
	holds "$(field entered)" '>' 0
	equal "$(cgperf stat -x, -o "$OUT" --cgroup entered cat /proc/self/cgroup)" 0::/
	equal "$(field entered)" 0.00
}

lone_spinner_shows_in_every_interval()
{
	local start

	cgroup_make alone
	spin alone 3
	cgperf stat -x, -o "$OUT" -e task-clock --cgroup alone -I 50 --interval-count 8
	equal "$(awk -F, '$2 > 0' "$OUT" | wc -l)" 8
	equal "$(awk -F, '$8 == "" || $8 > 1' "$OUT")" ''

	start=${EPOCHREALTIME/./}
	cgperf stat -x, -o "$OUT" -e task-clock --cgroup / -C 3 --timeout 300
	holds "$(field /)" '<=' "$((${EPOCHREALTIME/./} - start))e-3"
	holds "$(field /)" '>=' 290
	cgroup_remove alone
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
	local read=(cgperf stat '-x,' -e task-clock --cgroup polled -I 1 --interval-count 100
		--summary)

	cgroup_make polled
	spin polled 1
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
	burst stock 1000
	stat_stop
	equal "$(jq -r .source "$OUT")" stock
	near "$(jq -r '."counter-value"' "$OUT")" "$(used stock)" 10
}

check "a steady load is within 1% of cpu.stat, and on its CPU alone" steady_load_on_one_cpu
check "only --enter starts the command inside the cgroup" enter_starts_the_command_inside
check "a lone spinner shows in every interval, within the wall time" \
	lone_spinner_shows_in_every_interval
check "two fast readers never go backwards" fast_readers_never_go_backwards
check "cgroups die while they are watched" watched_cgroups_are_not_pinned
check "the module unloads after its reader is killed" killed_reader_lets_the_module_go
check "without the module, stock events give the time" stock_events_agree_too
finish
