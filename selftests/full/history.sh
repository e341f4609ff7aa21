#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The logger across a reloaded module, a clock that is set, and under its systemd unit.
#
# guest: -k 6.12 -s -c 2
# timeout: 900
. selftests/tap.sh
. selftests/tool/support/logger.sh
. selftests/full/support/managed.sh

# No step has more time than its CPUs, or a negative figure.
steps_are_plausible()
{
	equal "$(cgperf stat --history "$DB" -a -e task-clock -I 200 -j --log-fd 1 | grep '^{' | jq -s '
		map(select(.seconds > 0) | (."counter-value" | tonumber) / (.seconds + 0.05)) |
		length > 3 and min >= 0 and max <= 2200')" true
}

survives_a_reload()
{
	cgroup_make job
	for _ in 1 2; do
		log_start -I 200
		burst job 300
		refuses 'in use' rmmod cgperf
		log_stop
		module_unload
		module_load
	done
	recall --cgroup job -e task-clock
	near "$(field job)" "$(used job)" 5 5
	steps_are_plausible
}

survives_the_clock()
{
	local step

	rm "$DB"
	cgroup_make timed
	log_start -I 200
	for step in '+1 day' '-2 days' '+1 day'; do
		burst timed 300
		date -s "$step"
	done
	burst timed 300
	log_stop
	recall --cgroup timed -e task-clock
	near "$(field timed)" "$(used timed)" 5 5
	steps_are_plausible
}

unit_has_stalls()
{
	[[ $(cgperf stalls --since -10min --cgroup victim 2>/dev/null) == *' in hog'* ]]
}

the_unit_keeps_all()
{
	echo 'OPTIONS="-I 1000 -e page-faults"' >/etc/default/cgperf-log
	mkdir /etc/systemd/system/cgperf-log.service.d
	printf '[Service]\nStandardError=append:/run/log.txt\n' \
		>/etc/systemd/system/cgperf-log.service.d/test.conf
	trap 'cat /run/log.txt' EXIT
	echo 3 >/proc/sys/kernel/perf_event_paranoid
	install_units
	systemctl start cgperf-log
	wait_for grep -qs perf_event_paranoid /run/log.txt
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	systemctl restart cgperf-log
	cgroup_make victim hog
	spin hog 1
	spin victim 1
	renice 10 $!
	wait_for unit_has_stalls || fail "$(systemctl status cgperf-log)"
	cgroup_remove hog victim
	matches "$(<"/proc/$(pgrep -x cgperf)/status")" $'CapEff:\t0000004000000004.*Seccomp:\t2'
	systemctl stop cgperf-log
	equal "$(systemctl show -P Result cgperf-log)" success
	equal "$(stat -c '%a %U' /var/lib/cgperf{,/*} | xargs)" '700 root 600 root'
	matches "$(cgperf why victim --since -10min)" 'held back by .*hog'
	matches "$(cgperf stat --since -10min -a -x, 2>&1)" '[1-9][0-9]*,,page-faults'
}

check "a reloaded module leaves a gap, and the sums hold" survives_a_reload
check "a clock that is set changes no sum" survives_the_clock
check "the hardened unit keeps waits, stalls and counters" the_unit_keeps_all
finish
