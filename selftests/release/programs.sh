#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What the last release documented still works: its commands, the names in their output, and
# programs built with its library. The release is built from git's history, and first shows these
# names with its own module. Page faults are the unit of work.
# timeout: 900
. selftests/tap.sh
. selftests/tool/support/counting.sh
. selftests/tool/support/exporter.sh
. selftests/tool/support/recording.sh

if [[ -z ${RELEASE_TREE-} ]]; then
	skip "the last release works with this tree" "git's history is not here"
	finish
fi

OLD=$RELEASE_TREE/build PROGRAMS=$OLD/programs STEPS=$PROGRAMS/steps
export LD_LIBRARY_PATH=$BUILD

# Two spinners on one CPU.
start_rivals()
{
	cgroup_start a taskset -c 1 "$STEPS" spin=600000
	cgroup_start b taskset -c 1 "$STEPS" spin=600000
}

stop_rivals()
{
	cgroup_kill a
	cgroup_kill b
}

examples_run()
{
	matches "$(ldd "$PROGRAMS/self")" "$BUILD/libcgperf"
	matches "$("$PROGRAMS/self")" 'page-faults 100[0-9] '
	near "$("$PROGRAMS/lender")" 1000 0 5
	count --per-region -e task-clock "$PROGRAMS/regions"
	holds "$(value task-clock region=answer/compress)" '>' 110
}

# observed FIGURE: its sum over the observer's lines
observed()
{
	awk -v figure="$1" '$1 == figure { sum += $2 } END { printf "%.0f\n", sum }' "$TMP/observed"
}

structs_are_kept()
{
	local b work="taskset -c 1 $STEPS begin=call spin=300 end faults=2000 naps=50"

	b=$(stat -c %i "$CG/b")
	cgroup_make c
	cgroup_start b taskset -c 1 "$STEPS" spin=600000
	"$PROGRAMS/observer" "$(stat -c %i "$CG/c")" "echo 0 >$CG/c/cgroup.procs && exec $work" \
		>"$TMP/observed"
	cgroup_kill b
	near "$(observed time)" "$(cgroup_stat c usage_usec)e3" 10
	near "$(observed faults)" 2200 0 200
	holds "$(observed voluntary)" '>=' 50
	equal "$(observed calls) $(observed timed_calls)" '1 1'
	# A spin ends late if the host takes its CPU away. The call's wall time is 600 ms or more.
	holds "$(observed call_run)" '>' 290e6
	holds "$(observed call_run)" '<' 500e6
	holds "$(observed on_cpu_1)" '>' 300e6
	holds "$(observed "behind_$b")" '>' $(($(observed wait) / 2))
	holds "$(observed "stalls_behind_$b")" '>' 0
}

list_options()
{
	local command

	for command in $(cgperf --help | sed -En 's/^  ([a-z]+) .*/\1/p'); do
		cgperf "$command" --help | grep -oE '^ {2,6}(-\w(, --[a-z-]+)?|--[a-z-]+)' |
			grep -oE -- '-[-a-zA-Z]+' | sed "s/^/option $command /"
	done
}

# list_keys COMMAND ARGUMENT...: those of its JSON
list_keys()
{
	cgperf "$@" -j | jq -r --arg command "$1" '"key \($command) \(keys[])"'
}

# Each name that a script may rely on, one to a line.
list_names()
{
	list_options
	printf 'parameter %s\n' /sys/module/cgperf/parameters/*
	list_keys report -i "$DATA" --children
	list_keys diff "$DATA" "$DATA"
	start_rivals
	count --neighbors --cgroup a -A -e task-clock,wait-time,faults sleep 1 2>/dev/null
	jq -r '"event " + .event, "key stat " + keys[]' "$TMP/counts"
	count --per-region -e task-clock "$STEPS" begin=a end 2>/dev/null
	jq -r '"event " + .event, "key stat " + keys[]' "$TMP/counts"
	list_keys why --timeout 500 a
	list_keys stalls --cgroup a --over 1 --timeout 500
	export_start --regions -e page-faults
	cgroup_run a "$STEPS" begin=a end
	wait_for has_blame
	sed -En '/^cgperf_/ { s/="[^"]*"//g; s/ .*//; p }; /^# TYPE/p' <<<"$page"
	kill "$exporter"
	stop_rivals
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
	equal "$(awk '$1 == "key" { print $2 }' "$TMP/$1.names" | uniq | xargs)" \
	      'diff report stalls stat why'
	holds "$(wc -l <"$TMP/$1.names")" '>' 300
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
	nm -D --defined-only -j "$OLD/libcgperf.so" | grep -v @ >"$TMP/versions"
	equal "$(released_symbols "$BUILD")" "$(released_symbols "$OLD")"
}

release_shows_its_names()
{
	PATH=$OLD:$PATH
	record "${USER_CLOCK[@]}" -g --cgroup a --enter --gate honor -- "$PROFILED" gate 100
	cgperf report -i "$DATA" --folded >"$TMP/old.stacks"
	save_names old
}

stacks_are_kept()
{
	profile
	holds "$(samples ';enabled$')" '>' 5
	equal "$(sort <<<"$PROFILE")" "$(sort "$TMP/old.stacks")"
}

cgroup_make a b
module_unload
MODULE=$RELEASE_MODULE module_load
check "the release shows its names" release_shows_its_names
check "today's tool refuses its module" \
	refuses "module is $(<"$RELEASE_TREE/VERSION") but" cgperf stat --strict --cgroup a true
module_unload
module_load
check "its options, parameters, keys, fields and metrics are kept" names_are_kept
check "its recording of a gated cgroup has the same stacks" stacks_are_kept
check "its examples run with today's library and module" examples_run
check "a program built with its headers finds each figure in its place" structs_are_kept
check "its symbols are kept, and none joins their version" symbols_are_kept
finish
