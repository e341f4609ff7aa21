#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The sort keys, filters and views of report, on recordings whose every sample is known.

. selftests/tap.sh
. selftests/host/support/recording.sh
trap 'rm -rf "$TMP" "/tmp/perf-$JIT_PID.map"' EXIT

A=$JIT_PID B=$((JIT_PID + 1)) C=$((JIT_PID + 2))
MAIN=0x1010 PARSE=0x2010 LEX=0x3010 EMIT=0x4010
ID=$(printf 'abcdef12%.0s' {1..8})

{
	begin
	pid=$A
	comm server
	compiled main parse lex emit
	cgroup=5 names_cgroup /web
	cgroup=6 names_cgroup /web/api.service
	cgroup=7 names_cgroup "/webs/docker-$ID.scope"
	cgroup=5 sample 8 $LEX $PARSE $MAIN
	tid=$B forked_by $A
	tid=$B comm worker
	tid=$B cgroup=6 cpu=1 sample 4 $PARSE $PARSE $PARSE $MAIN
	tid=$B cgroup=6 cpu=1 sample 2 $LEX $EMIT $MAIN
	pid=$C
	forked_by $A
	cgroup=7 cpu=3 period=6 sample 1 $EMIT $MAIN
} >"$TMP/data"

# shows WANTED FIELDS OPTION...: these JSON fields of each row, joined by colons and spaces
shows()
{
	equal "$(cgperf report -i "$TMP/data" -j "${@:3}" |
		jq -rs "map([$2] | join(\":\")) | join(\" \")")" "$1"
}

sort_keys()
{
	shows "/web:8 /web/api.service:6 /webs/docker-$ID.scope:1" .cgroup,.samples -s cgroup
	shows 'server:9 worker:6' .comm,.samples -s comm
	shows "$A:14 $C:1" .pid,.samples -s pid
	shows "$A:8 $B:6 $C:1" .tid,.samples -s tid
	shows '0:8 1:6 3:1' .cpu,.samples -s cpu
	shows "[JIT] tid $A:15" .dso,.samples -s dso
	shows 'lex:10:50 emit:1:30 parse:4:20' '.symbol,.samples,.overhead + 0' -s symbol
}

filters()
{
	local name

	for name in web /web web/ //web; do
		shows '/web /web/api.service' .cgroup -s cgroup --cgroup "$name"
	done
	shows '15' .samples -s dso --cgroup /
	shows '1 3' .cpu -s cpu --cgroup api.service,abcdef
	shows 'emit:100' '.symbol,.overhead + 0' --pid "$C"
	shows 'emit parse lex' .symbol --tid "$B","$C"
	matches "$(cgperf report -i "$TMP/data" --pid "$C" --tid "$A" 2>&1)" 'none of the 15'
}

parents()
{
	shows 'parse:12 emit:3' .parent,.samples -s parent -p '^(parse|emit|main)$'
	shows 'parse:12 [other]:3' .parent,.samples -s parent -p pars
	shows 'parse:lex:8 parse:parse:4' .parent,.symbol,.samples -p pars -x
}

call_trees()
{
	local tree='map("\(.depth)\(.symbol)=\(.samples)") | join(",")'

	shows 'main:15 parse:12 lex:10 emit:3' '.symbol,."children-samples"' -s symbol --children
	shows '1parse=8,2main=8,1emit=2,2main=2 1main=1 1parse=4,2parse=4,3main=4' \
		".callers | $tree" -s symbol --callers
	shows '1parse=12,2lex=8,2parse=4,3parse=4,1emit=3,2lex=2 1lex=8,1parse=4,2parse=4  1lex=2' \
		".callees | $tree" -s symbol --callees
}

table()
{
	equal "$(cgperf report -i "$TMP/data" -s symbol --callers --pid "$A" -e cpu-clock)" "\
# 14 of 15 samples of cpu-clock, event count 14, 0 lost
#
# Overhead   Samples  Symbol
    71.43%        10  [.] lex
          callers:
           57.14%  |- parse
           57.14%  |  main
           14.29%  \`- emit
           14.29%     main

    28.57%         4  [.] parse
          callers:
           28.57%  parse
           28.57%  parse
           28.57%  main"
}

stacks()
{
	equal "$(cgperf report -i - --folded <"$TMP/data")" "\
server;main;emit 1
server;main;parse;lex 8
worker;main;emit;lex 2
worker;main;parse;parse;parse 4"
	equal "$(cgperf report -i "$TMP/data" --folded -s cgroup,cpu -p emit -x --pid "$A")" \
		'/web/api.service;1;main;emit;lex 2'
	cgperf report -i "$TMP/data" --flamegraph "$TMP/svg" -s symbol
	matches "$(<"$TMP/svg")" 'x="40\.0*%" y="82" width="60\.0*%"[^>]*><title>parse \(12 samples'
	lacks "$(<"$TMP/svg")" 'href|src=|url\('
}

# As in perf, these three leave the percentages as they were.
name_filters()
{
	local share='.symbol,.overhead + 0'

	shows 'parse:20 lex:10' "$share" --comms worker
	shows 'parse:66.67 lex:33.33' "$share" -c nobody,worker --percentage relative
	shows 'lex:50 emit:30' "$share" -s sym -S 'lex, emit'
	shows 'main:100 emit:40' '.symbol,."children-overhead" + 0' -s sym --children -S main,emit
	shows 15 .samples -s dso --dsos "[JIT] tid $A"
	shows '' .samples --dsos libc.so.6
	shows 'emit parse lex' .symbol -C 1-3
	shows 'lex emit' .symbol -s sym --percent-limit 25
}

# same 'PERF_OPTIONS' 'OUR_OPTIONS'
# shellcheck disable=SC2086
same()
{
	equal "$(cgperf report -i "$TMP/data" $1)" "$(cgperf report -i "$TMP/data" $2)"
}

perf_spellings()
{
	local report=(cgperf report -i "$TMP/data" -s sym)

	same '--stdio -n -f --children --no-children -g none' ''
	same '-g -s overhead,sym' '--callers -s sym'
	same '--no-children -g graph,0.5,caller' --callers
	same '--call-graph=caller' --callees
	same '-g folded,period' '--folded --weight period'
	matches "$("${report[@]}" --folded --weight period)" '^main;emit 6'
	equal "$("${report[@]}" -q)" "$("${report[@]}" | grep -v '^#')"
	lacks "$("${report[@]}" -g graph,15)" '10\.00%'
	matches "$("${report[@]}" -g fractal)" ' 80\.00%  \|- parse. +100\.00%  \|  main'
	matches "$(cgperf report -i selftests/host/support/first.data --header-only)" \
		'# arch : x86_64.*# cmdline : cgperf record .*name = cpu-clock.*first sample'
	refuses 'option --hierarchy \(-H\) is not supported; use perf report' "${report[@]}" -H
	refuses 'option --source is not supported; perf annotate' "${report[@]}" --source
	refuses 'option --branch-any \(-b\).*use perf record' cgperf record -b true
	refuses '-g takes graph' "${report[@]}" -g flat
}

stretches_of_time()
{
	local i

	{
		begin
		for i in {0..10}; do
			time=$((1000000000 + i * 100000000)) cpu=$i sample 1 1
		done
	} >"$TMP/times"
	cpus() { cgperf report -i "$TMP/times" -j -s cpu --time "$1" | jq -rs 'map(.cpu) | @sh'; }
	equal "$(cpus 1.2,1.400000000)" '2 3 4'
	equal "$(cpus ',1.1 1.9,')" '0 1 9 10'
	equal "$(cpus 20%/2,90%-100%)" '2 3 9 10'
	refuses 'takes START,STOP' cgperf report -i "$TMP/times" --time 2,1
	refuses 'takes START,STOP' cgperf report -i "$TMP/times" --time 10%/11
	refuses 'needs a file' cgperf report -i <(cat "$TMP/times") --time 10%
}

# The second ring is drained late, and holds the exec that came between the samples of the first.
time_order()
{
	{
		begin
		pid=$A
		comm old
		compiled main
		time=10 sample 1 "$MAIN"
		time=30 sample 2 "$MAIN"
		round
		cpu=1 time=20 execs new
		round
		time=40 exits
		time=50 sample 1 "$MAIN"
	} >"$TMP/data"
	shows 'new:[unknown]:3 old:[JIT] tid '"$A"':1' .comm,.dso,.samples -s comm,dso
}

losses()
{
	{ begin; sample 1 1; lost 5; lost 7; } >"$TMP/data"
	matches "$(cgperf report -i "$TMP/data" 2>&1)" '12 samples were lost.*, 12 lost'
	shows 12 '."lost-samples"'
}

names_stay_text()
{
	local name=$'</text><script>a("&]]>\\;\e[2J\x9b\xff\xef\xbf\xbf' view

	{
		begin
		pid=$A cgroup=2
		comm $'\e]0;x\a\n'
		names_cgroup "/$name"
		compiled "$name"
		sample 1 "$MAIN" "$MAIN"
		map 0x200000 0x1000 0 "/$name"
		sample 1 0x200000
	} >"$TMP/data"
	for view in --callers -j --folded --flamegraph=/dev/stdout; do
		cgperf report -i "$TMP/data" -s cgroup,comm,dso,symbol "$view" 2>&1 |
			cat >"$TMP/out"
		matches "$(<"$TMP/out")" '\[2J'
		iconv -f UTF-8 -t UTF-8 "$TMP/out" >/dev/null
		lacks "$(tr -d '\n' <"$TMP/out")" $'[\x01-\x1f]'
	done
	cgperf report -i "$TMP/data" -j | jq -se 'any(.symbol | startswith("</text><script>a(\"&"))'
	equal "$(cgperf report -i "$TMP/data" --folded | grep -c '^[^;]*;[^;]*;[^;]* 1$')" 1
	cgperf report -i "$TMP/data" --flamegraph "$TMP/svg"
	equal "$(xmllint --xpath 'count(//*[local-name() = "script"])' "$TMP/svg")" 1
	matches "$(xmllint --xpath 'string(/)' "$TMP/svg")" '</text><script>a\("&]]>'
}

# script(1) gives it a terminal. The pipe is fed until the bar has been seen.
progress()
{
	mkfifo "$TMP/fifo"
	script -qfc "cgperf report -i $TMP/fifo" "$TMP/screen" </dev/null &
	for _ in {1..100}; do round; done >"$TMP/rounds"
	feed() { cat "$TMP"/rounds{,,,,,,,}{,,,,,,,}{,,,,,,,}; grep -qs 'Reading' "$TMP/screen"; }
	{ begin; sample 1 1; wait_for feed; } >"$TMP/fifo"
	wait $!
	matches "$(<"$TMP/screen")" $'MiB\r +\r# 1 samples'
}

bad_options()
{
	local report=(cgperf report -i "$TMP/data")

	{ begin; sample 1 1; } >"$TMP/data"
	refuses 'cannot open .*nothing' cgperf report -i "$TMP/nothing"
	refuses 'is a directory' cgperf report -i "$TMP"
	refuses 'cgroup, comm' "${report[@]}" -s comm,size
	refuses 'needs --parent' "${report[@]}" -x
	refuses 'regular expression' "${report[@]}" -p '('
	refuses '--pid' "${report[@]}" --pid 1,x
	refuses 'only cpu-clock' "${report[@]}" -e cycles
	refuses 'carry no cgroup' "${report[@]}" --cgroup web
	refuses 'would overwrite' "${report[@]}" --flamegraph "$TMP/data"
	refuses 'No space' "${report[@]}" --flamegraph /dev/full
}

check "every sort key groups the samples, weighed by their periods" sort_keys
check "filters by cgroup, pid and tid" filters
check "--parent is the innermost match, and -x drops the rest" parents
check "children, callers and callees count a recursion once" call_trees
check "the table" table
check "folded stacks and the flame graph" stacks
check "--comms, --dsos, --symbols, --cpu and --percent-limit" name_filters
check "perf's options work, or are refused by name" perf_spellings
check "--time in seconds and in shares" stretches_of_time
check "records are taken in time order" time_order
check "lost samples are shown" losses
check "names stay text in the terminal, JSON, folded stacks and SVG" names_stay_text
check "long work shows its progress on a terminal, and clears it" progress
check "bad options get one line" bad_options
finish
