#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016
#
# A cgroup that is removed and made again, or whose source changes, stays one cgroup. The witness is
# the cpu.stat of its parent.
. selftests/tap.sh
. selftests/tool/support/exporter.sh
. selftests/tool/support/logger.sh
. selftests/tool/support/why.sh

APP=system.slice/app.service

restart()
{
	cgroup_remove "$APP"
	cgroup_make "$APP"
}

# What increase() gives for the slice and its service: a series that falls has started again.
add_increase()
{
	local name value

	scrape
	for name in /system.slice "/$APP"; do
		value=$(series "cpu_seconds_total{id=\"$name\"}" 2>/dev/null) || continue
		increase=$(awk -v last="${last[$name]:-0}" \
			"BEGIN { print $increase + $value - ($value < last ? 0 : last) }")
		last[$name]=$value
	done
}

# export_loses_nothing [module_unload]: each run is longer than all before, so no reset would show
export_loses_nothing()
{
	local -A last
	local increase=0

	"$@"
	cgroup_make "$APP"
	export_start
	cgroup_run "$APP" "$STEPS" spin=100
	add_increase
	restart
	cgroup_run "$APP" "$STEPS" spin=400
	add_increase
	cgroup_remove "$APP"
	add_increase
	module_load
	add_increase
	cgroup_make "$APP"
	cgroup_run "$APP" "$STEPS" spin=1200
	add_increase
	near "$increase" "$(cgroup_stat system.slice usage_usec)e-6" 5
	kill "$exporter"
	wait "$exporter"
	cgroup_remove system.slice
}

# As the command of why, which takes a look each second, so one falls between the two runs.
run_twice()
{
	for _ in 1 2; do
		mkdir "$CG/$APP"
		sh -c 'echo 0 >"$1/cgroup.procs" && exec "$2" spin=150' - "$CG/$APP" "$STEPS"
		rmdir "$CG/$APP"
		sleep 1.2
	done
	mkdir "$CG/$APP"
}

why_sees_one_cgroup()
{
	cgroup_make system.slice
	echo '20000 100000' >"$CG/system.slice/cpu.max"
	export -f run_twice
	CG=$CG APP=$APP STEPS=$STEPS cgperf why system.slice -j -- bash -ec run_twice >"$TMP/answer"
	cat "$TMP/answer"
	equal "$(answer '.verdict, (.causes[0].spent_by | map(select(.msec > 20).cgroup)[])')" \
	      "quota /$APP"
	near "$(answer .run_msec)" "$(cgroup_stat system.slice usage_usec)e-3" 10
	# A cause is about the episodes, which leave out the edges. One run is less than this.
	holds "$(answer '.causes[0].spent_by[0].msec / .run_msec')" '>' 0.55
	cgroup_remove system.slice
}

has_module_waits()
{
	cgperf stat --history "$DB" --neighbors -o /dev/null 2>/dev/null
}

# The crowd is gone before the module comes.
a_wait_without_the_module_counts()
{
	module_unload
	cgroup_make web
	log_start -I 200ms
	spin hog 1 hog
	cgroup_run web "$STEPS" pin=1 spin=1000
	cgroup_remove hog
	module_load
	wait_for has_module_waits
	log_stop
	matches "$(cgperf why web --history "$DB" | tee /dev/stderr)" 'waited [0-9.]+ m?s for a CPU'
	cgperf why web --history "$DB" -j >"$TMP/answer"
	near "$(answer '([.causes[].msec] | add) + .unexplained_msec')" "$(pressure web cpu)" 10
}

# Such a cgroup is in no dump of the module's.
idle_cgroups_come_and_go()
{
	cgroup_make idle/leaf old
	cgperf top --batch -I 100ms >"$TMP/frames" &
	trap 'kill $!' EXIT
	wait_for grep -q ' /old$' "$TMP/frames"
	cgroup_make idle/leaf/new
	wait_for grep -q ' /idle/leaf/new$' "$TMP/frames"
	rmdir "$CG/old"
	wait_for grep -q ' /old (gone)$' "$TMP/frames"
}

check "export loses nothing over a restart" export_loses_nothing :
check "nor without the module, nor when that comes" export_loses_nothing module_unload
check "why takes a restarted service for one cgroup" why_sees_one_cgroup
check "a history keeps the wait from before the module came" a_wait_without_the_module_counts
check "cgroups in which nothing runs are seen to come and go" idle_cgroups_come_and_go
finish
