#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# cgperf diff and report --pprof. selftests/full/toolchains.sh gives the latter to pprof itself.

. selftests/tap.sh
. selftests/host/support/recording.sh
trap 'rm -rf "$TMP" "/tmp/perf-$JIT_PID.map" "/tmp/perf-$((JIT_PID + 1)).map"' EXIT

OLD=$TMP/perf.data.old NEW=$TMP/perf.data

# Two runs, with other pids and other addresses.
{
	begin
	pid=$JIT_PID cgroup=5
	names_cgroup /web
	comm server
	compiled main parse gone
	sample 6 0x2010 0x1010
	sample 3 0x3010 0x1010
	sample 1 0x9000 0x1010
} >"$OLD"
{
	begin
	pid=$((JIT_PID + 1))
	names_cgroup /web
	comm server
	compiled 'new<"&' parse main
	period=2 sample 2 0x2010 0x3010
	sample 14 0x1010 0x3010
	sample 1 0x9010 0x3010
	sample 1 0x9020 0x3010
} >"$NEW"

table()
{
	equal "$(cd "$TMP" && cgperf diff)" \
'# cpu-clock: 10 -> 18 samples, event count 10 -> 20 (+100.00%)

     Old     New    Delta  Object  Symbol
       -  70.00%  +70.00%  [JIT]   new<"&
  60.00%  20.00%  -40.00%  [JIT]   parse
  30.00%       -  -30.00%  [JIT]   gone
  10.00%  10.00%   +0.00%  [JIT]   [JIT]'
}

json()
{
	local rows='map("\(.symbol):\(."old-samples"):\(."new-period"):\(.delta + 0)") | join(" ")'

	equal "$(cgperf diff "$OLD" "$NEW" -j --children --percent-limit 50 --cgroup web |
		 jq -rs "$rows")" 'new<"&:0:14:70 parse:6:4:-40 main:10:20:0'
}

bad_input()
{
	{ begin 0 4; sample 1 1; } >"$TMP/branches"
	refuses 'no event in common' cgperf diff -q "$OLD" "$TMP/branches"
	refuses 'cannot open .*nothing.*OLD NEW' cgperf diff "$OLD" "$TMP/nothing"
	refuses 'a third' cgperf diff "$OLD" "$NEW" "$NEW"
	refuses '--compute \(-c\) is not supported' cgperf diff -c ratio
	refuses 'would overwrite' cgperf report -i "$OLD" --pprof "$OLD"
	refuses 'No space' cgperf report -q -i "$OLD" --pprof /dev/full
}

# One stack, and the bytes that profile.proto asks for.
pprof()
{
	local hex

	cgperf report -i "$OLD" -S parse --pprof "$TMP/profile"
	hex=$(gunzip <"$TMP/profile" | od -An -v -tx1 | tr -d '\n')
	matches "$hex" '^ 32 00 32 07 73 61 6d 70 6c 65 73' # the strings "" and "samples"
	matches "$hex" ' 0a 02 01 02 12 02 06 06 1a ' # locations 1 and 2, values 6 and 6, a label
	matches "$(gunzip <"$TMP/profile" | tr -cs '[:graph:]' ' ')" \
		'cpu-clock.*nanoseconds.*parse.*main.*cgroup.*/web.*comm.*server.*pid'
}

check "diff matches functions by name, and sorts by the change" table
check "diff as JSON, with filters and --children" json
check "bad input gets one line" bad_input
check "--pprof writes a gzipped protobuf with stacks and labels" pprof
finish
