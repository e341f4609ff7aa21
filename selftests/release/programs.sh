#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Two promises, held against the last release as built from git's history: what worked with it
# still works, and its recordings still open. Page faults are the unit of work.
# timeout: 900
. selftests/tap.sh
. selftests/tool/support/counting.sh
. selftests/tool/support/exporter.sh
. selftests/tool/support/recording.sh

if [[ -z ${RELEASE_TREE-} ]]; then
	skip "the last release works with this tree" "git's history is not here"
	finish
fi

declare -A tools=([old]=$RELEASE_TREE/build [new]=$BUILD)
declare -A modules=([old]=$RELEASE_MODULE [new]=$MODULE)
PROGRAMS=$RELEASE_TREE/build/programs STEPS=$PROGRAMS/steps
export LD_LIBRARY_PATH=$BUILD

# use TOOL MODULE: each is old or new
use()
{
	pair="$1 tool, $2 module"
	PATH=${tools[$1]}:$PATH
	module_unload
	MODULE=${modules[$2]} module_load
}

counts_a_cgroup()
{
	count --cgroup a --enter -A -e task-clock,faults "$STEPS" pin=1 faults=1000 pin=2 faults=3000
	equal "$(pick source event=faults cpu=1)" module
	near "$(value faults cpu=1)" 1100 0 100
	near "$(value faults cpu=2)" 3100 0 100
	cgroup_make fresh
	count --cgroup fresh --enter -e task-clock "$STEPS" spin=500
	near "$(value task-clock)e3" "$(cgroup_stat fresh usage_usec)" 10
	cgroup_remove fresh
}

counts_gates_and_threads()
{
	count --gate only -e faults "$STEPS" faults=1000 enable faults=500 disable faults=1000
	near "$(value faults)" 500 0 10
	count --per-thread -e faults "$STEPS" thread name=worker faults=700 join faults=2000
	near "$(grep '"worker-' "$TMP/counts" | jq -r '."counter-value"')" 700 0 20
}

counts_regions()
{
	count --per-region -e faults "$STEPS" begin=a faults=300 begin=b faults=500 end end
	near "$(value faults region=a)" 800 0 20
	near "$(value faults region=a/b)" 500 0 10
}

start_rivals()
{
	cgroup_start a taskset -c 1 "$STEPS" spin=600000
	cgroup_start b taskset -c 1 "$STEPS" spin=600000
}

# Two spinners on one CPU: each waits for as long as the other runs.
names_a_neighbour()
{
	start_rivals
	count --neighbors --cgroup a,b -e task-clock,wait-time sleep 2
	cgperf top -n 1 -I 500 >"$TMP/frame"
	cgroup_kill a
	cgroup_kill b
	near "$(value wait-time cgroup=a)" "$(value task-clock cgroup=b)" 20
	near "$(value neighbor-wait cgroup=a neighbor=/b)" "$(value wait-time cgroup=a)" 30
	holds "$(awk '$NF == "/b" { print $1 }' "$TMP/frame")" '>' 10
}

exports()
{
	export_start -e page-faults
	cgroup_run a "$STEPS" faults=2000 spin=100
	scrape
	near "$(series 'events_total{id="/a",event="page-faults"}')" 2150 0 150
	kill "$exporter"
}

records_a_section()
{
	holds_just enabled 'unlabelled disabled' --gate only -- "$PROFILED" gate 100
}

# The old module does not say which counter it refuses, so with today's tool the command fails.
explains_a_refused_counter()
{
	local said

	said=$(cgperf stat --cgroup a -e page-faults,msr/tsc/ true 2>&1) ||
		equal "$pair: $?" 'new tool, old module: 1'
	matches "$said" 'core, software'
}

examples_run()
{
	matches "$(ldd "$PROGRAMS/self")" "$BUILD/libcgperf"
	matches "$("$PROGRAMS/self")" 'page-faults 100[0-9] '
	near "$("$PROGRAMS/lender")" 1000 0 5
	count --per-region -e task-clock "$PROGRAMS/regions"
	holds "$(value task-clock region=answer/compress)" '>' 110
}

# Each name that a script may rely on, one to a line.
list_names()
{
	local command

	for command in stat top export record report list enable doctor; do
		cgperf "$command" --help | grep -oE '^ +(-\w, )?--[a-z-]+' |
			grep -oE -- '-[-a-zA-Z]+' | sed "s/^/option $command /"
	done
	printf 'parameter %s\n' /sys/module/cgperf/parameters/*
	start_rivals
	count --neighbors --cgroup a -A -e task-clock,wait-time,faults sleep 1 2>/dev/null
	jq -r '"event " + .event, "key " + keys[]' "$TMP/counts"
	export_start -e page-faults
	wait_for has_blame
	sed -En '/^cgperf_/ { s/="[^"]*"//g; s/ .*//; p }; /^# TYPE/p' <<<"$page"
	kill "$exporter"
	cgroup_kill a
	cgroup_kill b
}

has_blame()
{
	scrape
	[[ $page == *'neighbor="/b"'* ]]
}

# A label that is added to a series changes no query, so each is a name of its own.
save_names()
{
	list_names >"$TMP/listed"
	awk -F '[{,}]' '{ print $1; for (i = 2; i < NF; i++) print $1, $i }' "$TMP/listed" |
		sort -u >"$TMP/$1.names"
	holds "$(wc -l <"$TMP/$1.names")" '>' 100
	cgperf stat -x, --cgroup a -e cs true 2>"$TMP/$1.csv"
}

names_are_kept()
{
	local old new

	save_names new
	equal "$(comm -23 "$TMP/old.names" "$TMP/new.names")" ''
	IFS=, read -ra old <"$TMP/old.csv"
	IFS=, read -ra new <"$TMP/new.csv"
	equal "${new[*]:0:${#old[@]}}" "${old[*]}"
}

released_symbols()
{
	nm -D --defined-only -j "$1/libcgperf.so" | grep -wFf "$TMP/versions"
}

# A function that joined a released version would let a program start with a library too old for it.
symbols_are_kept()
{
	nm -D --defined-only -j "${tools[old]}/libcgperf.so" | grep -v @ >"$TMP/versions"
	equal "$(released_symbols "$BUILD")" "$(released_symbols "${tools[old]}")"
}

# recording_opens ARGUMENT...: the old tool records, and both report the same stacks
recording_opens()
{
	"${tools[old]}/cgperf" record -F 1000 -o "$DATA" "${USER_CLOCK[@]}" "$@"
	profile
	holds "$(samples .)" '>' 20
	equal "$(grep -E 'heavy|light|abled' <<<"$PROFILE" | sort)" \
	      "$("${tools[old]}/cgperf" report -i "$DATA" --folded | grep -E 'heavy|light|abled' | sort)"
}

cgroup_make a b
use old old
check "the release shows its names" save_names old

for pair in 'old new' 'new old'; do
	# shellcheck disable=SC2086
	use $pair
	check "$pair: a cgroup by CPU" counts_a_cgroup
	check "$pair: gates and threads" counts_gates_and_threads
	check "$pair: regions" counts_regions
	check "$pair: waits and neighbours" names_a_neighbour
	check "$pair: export" exports
	check "$pair: a gated recording" records_a_section
	check "$pair: a refused counter" explains_a_refused_counter
done

use new new
check "the release's examples run with today's library and module" examples_run
check "its symbols are kept, and none joins their version" symbols_are_kept
check "its options, parameters, keys, fields and metrics are kept" names_are_kept
check "its recording of a command opens" recording_opens -g -- "$PROFILED" split 100
check "its recording of a gated cgroup opens" \
	recording_opens --cgroup a --enter --gate honor -- "$PROFILED" gate 100
finish
