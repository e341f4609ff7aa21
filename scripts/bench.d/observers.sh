#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What a host would leave running, with default options: export, log with its stalls, top and a
# label. The cost is in instructions added to a switch on a crowded CPU, as the mean over one
# interval of log, with all that the tools do. CROWDS and IDLE choose the numbers of cgroups.
# guest: -k 6.12 -i -c 1
. scripts/figure.sh
. scripts/bench.d/support/meter.sh
. scripts/bench.d/support/switch.sh

# make_idle COUNT
make_idle()
{
	seq -f "$CG/idle/%.0f" "$1" | xargs -r mkdir -p
}

crowded()
{
	"$LOAD/crowded" "$1" "${cgroups[@]/#/$CG/}"
}

is_observing()
{
	(($(</sys/module/cgperf/refcnt) == $1))
}

end_observers()
{
	# shellcheck disable=SC2046
	kill $(jobs -p)
	wait
	module_unload
	rm -f "$TMP"/history.db*
}

# measure BUSY IDLE
measure()
{
	local plain most=350

	(($1 <= 128)) || most=900
	mapfile -t cgroups < <(seq -f "pods/c%.0f" "$1")
	cgroup_make idle "${cgroups[@]}"
	echo +cpu | tee "$CG"/{,pods/}cgroup.subtree_control >/dev/null
	make_idle "$2"
	plain=$(crowded 1)
	module_load
	cgperf enable --cgroup "${cgroups[0]}"
	cgperf export --textfile "$TMP/cgperf.prom" &
	cgperf log --history "$TMP/history.db" &
	cgperf top --batch >/dev/null &
	# The logger has three observers.
	wait_for is_observing 5
	# The first readings of a cgroup also learn its name and its settings.
	crowded 1 >/dev/null
	sleep 16
	if (($2)); then
		added "$1 busy cgroups and $2 idle" "$plain" "$(crowded 5)"
	else
		added "$1 busy cgroups" "$plain" "$(crowded 5)" '<=' "$most"
	fi
	end_observers
	cgroup_remove pods idle
}

# The mean over a minute, which has one sum of intervals and one scan of the cgroups.
idle_interval()
{
	make_idle 5000
	module_load
	cgperf log --history "$TMP/history.db" &
	sleep 22
	meter_start $!
	sleep 60
	figure "an interval of log, 5,000 idle cgroups" "$(calc "$(meter_read) / 12" 1)" 'M instr.' \
		'<=' 20
	end_observers
}

ulimit -n 65536
mount -o remount,favordynmods "$CG"
for idle in ${IDLE:-0 2000}; do
	for count in ${CROWDS-2 16 128 1000}; do
		measure "$count" "$idle"
	done
done
idle_interval
finish
