#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A busy host: instructions added to a switch on a crowded CPU, as the mean over a whole run. That
# includes the drains, and all that the observers do in user space. CROWDS chooses the sizes.
# guest: -k 6.12 -i -c 1
. scripts/figure.sh
. scripts/bench.d/support/switch.sh

# crowded [COMMAND...]: whole seconds, so that each holds one refresh of top
crowded()
{
	"$@" "$LOAD/crowded" "${RUN_SECONDS:-1}" "${cgroups[@]/#/$CG/}"
}

is_observing()
{
	(($(</sys/module/cgperf/refcnt) == $1))
}

# observe COMMAND...: starts one more observer
observe()
{
	local observers

	observers=$(</sys/module/cgperf/refcnt)
	"$@" >/dev/null 2>"$TMP/errors" &
	wait_for is_observing $((observers + 1)) || { cat "$TMP/errors"; exit 1; }
}

end_observers()
{
	# shellcheck disable=SC2046
	kill $(jobs -p)
	wait
}

# busy_host [EXPORT_OPTION...]
busy_host()
{
	observe cgperf export --textfile "$TMP/cgperf.prom" "$@"
	observe cgperf top --batch
}

# under_tracer COMMAND...: one of libbpf-tools, which say when they are ready
under_tracer()
{
	local tracer

	stdbuf -oL "$@" >"$TMP/trace" &
	tracer=$!
	wait_for grep -q Tracing "$TMP/trace" && crowded
	kill "$tracer"
}

# The targets are for up to 128 cgroups. With 1,000, half of all switches end a stall.
measure()
{
	local plain busy base=() more=() events=() stalls=('<=' 200)

	(($1 > 128)) || base=('<=' 350) more=('<=' 50) events=('<=' 120) stalls=('<=' 30)
	mapfile -t cgroups < <(seq -f "pods/$1/c%.0f" "$1")
	cgroup_make "${cgroups[@]}"
	echo +cpu | tee "$CG"/{,pods/,"pods/$1/"}cgroup.subtree_control >/dev/null
	plain=$(crowded)
	figure "$1 cgroups: a switch with its pipe calls" "$plain" instructions
	added "$1 cgroups, runqlat" "$plain" "$(under_tracer runqlat)"
	added "$1 cgroups, runqslower" "$plain" "$(under_tracer runqslower 10000)"
	added "$1 cgroups, perf sched record" "$plain" \
		"$(crowded perf sched record -q -o "$TMP/perf.data" --)"

	module_load
	cgperf enable --cgroup "${cgroups[0]}"
	busy_host
	busy=$(crowded)
	added "$1 cgroups, export, top and a label" "$plain" "$busy" "${base[@]}"
	observe cgperf export --textfile "$TMP/second.prom"
	observe cgperf stat --cgroup pods -e task-clock --neighbors -o /dev/null
	added "$1 cgroups, two further observers" "$busy" "$(crowded)" "${more[@]}"
	end_observers

	busy_host
	observe cgperf stalls
	added "$1 cgroups, watching for stalls" "$busy" "$(crowded)" "${stalls[@]}"
	end_observers

	busy_host -e "$SOFTWARE_EVENTS"
	added "$1 cgroups, four software events" "$busy" "$(crowded)" "${events[@]}"
	end_observers
	module_unload
	cgroup_remove "pods/$1"
}

ulimit -n 65536
mount -o remount,favordynmods "$CG"
for count in ${CROWDS:-2 16 128 1000}; do
	measure "$count"
done
finish
