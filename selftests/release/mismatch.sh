#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# With the module of another release, each command names both versions and the cure. It then goes
# on, or refuses, as it does without a module.
. selftests/tap.sh
. selftests/tool/support/counting.sh
. selftests/tool/support/exporter.sh
. selftests/tool/support/logger.sh

version=$(<VERSION) other=${version//[0-9]/9}
MISMATCH="module is $other but the tool is $version .*rmmod cgperf && sudo modprobe cgperf"

# Today's module, with another version written over its own.
load_other_module()
{
	module_unload
	LC_ALL=C sed "s/${version//./\\.}\\x00/$other\\x00/g" "$MODULE" >"$TMP/other.ko"
	insmod "$TMP/other.ko"
}

# goes_on ARGUMENT...
goes_on()
{
	local said

	said=$(cgperf "$@" 2>&1)
	matches "$said" "$MISMATCH"
}

stat_uses_stock_events()
{
	goes_on stat -j -o "$TMP/counts" --cgroup a --enter -e faults,wait-time "$STEPS" faults=1000
	equal "$(pick source event=faults)" stock
	near "$(value faults)" 1100 0 100
	equal "$(value wait-time)" '<not supported>'
}

log_says_it_once()
{
	log_start 2>"$TMP/said"
	log_stop
	equal "$(grep -cE "$MISMATCH" "$TMP/said")" 1
}

doctor_finds_it()
{
	local report status=0

	report=$(cgperf doctor) || status=$?
	equal "$status" 1
	matches "$report" "problem +version +the tool is $version .* $other.*-> .*rmmod cgperf"
}

export_waits_for_the_cure()
{
	export_start
	matches "$(<"$TMP/exporter")" "$MISMATCH"
	scrape
	equal "$(series module_up)" 0
	module_unload
	module_load
	scrape
	equal "$(series module_up)" 1
}

cgroup_make a
load_other_module
check "stat uses stock events" stat_uses_stock_events
check "stat --strict refuses" refuses "$MISMATCH" cgperf stat --strict --cgroup a true
check "stat --neighbors refuses" refuses "$MISMATCH" cgperf stat --neighbors --cgroup a true
check "top goes on" goes_on top -n 1 -I 100
check "why goes on" goes_on why --timeout 200 a
check "stalls refuses" refuses "$MISMATCH" cgperf stalls true
check "record goes on" goes_on record -o "$TMP/data" -e cpu-clock:u true
check "record --gate refuses" refuses "$MISMATCH" cgperf record -o "$TMP/data" --gate only true
check "enable refuses" refuses "$MISMATCH" cgperf enable --cgroup a
check "log goes on, and says it once" log_says_it_once
check "doctor finds it" doctor_finds_it
check "export goes on, and takes the right module when it comes" export_waits_for_the_cure
finish
