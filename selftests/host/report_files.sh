#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Stored, cut and damaged recordings. first.data is what the first release of cgperf record -g
# wrote of two cgroups. Every later version must open it: never record it again.

. selftests/tap.sh
. selftests/host/support/recording.sh

export PERF_BUILDID_DIR=$TMP/cache
STORED=selftests/host/support/first.data DATA=$TMP/data

# number_at OFFSET BYTES
number_at()
{
	od -An -j "$1" -N "$2" -t "u$2" $STORED | tr -d ' '
}

# poke OFFSET BYTES NUMBER: $DATA is the stored recording with that one change
poke()
{
	body=
	put "$2" "$3"
	cp "$STORED" "$DATA"
	printf %b "$body" | dd of="$DATA" bs=1 seek="$1" conv=notrunc status=none
}

samples()
{
	cgperf report -i "$DATA" -j 2>"$TMP/said" | jq -s 'map(.samples) | add'
}

ATTRS=$(number_at 24 8) RECORDS=$(number_at 40 8)
FEATURES=$((RECORDS + $(number_at 48 8)))
# The offset of the hundredth sample
for ((SAMPLE = RECORDS, seen = 0; ; SAMPLE += $(number_at $((SAMPLE + 6)) 2))); do
	(($(number_at $SAMPLE 4) == 9 && ++seen == 100)) && break
done

stored()
{
	local rows='map("\(.cgroup) \(.comm) \(.dso) \(.samples)") | .[:3] | join(", ")'

	equal "$(cgperf report -i "$STORED" -e cpu-clock -j -s cgroup,comm,dso | jq -rs "$rows")" \
		'/batch maze maze 20, /web maze maze 19, /web maze [kernel.kallsyms] 16'
	matches "$(cgperf report -i "$STORED" --folded)" 'maze;[^ ]*(;\[maze\]){3} [0-9]'
	cp "$STORED" "$DATA"
	equal "$(samples)" 142
	lacks "$(<"$TMP/said")" 'cut short'
}

exports_are_private()
{
	umask 022
	echo old >"$TMP/old"
	cgperf report -i "$STORED" --flamegraph "$TMP/new"
	cgperf report -i "$STORED" --pprof "$TMP/old"
	cgperf report -i "$STORED" --flamegraph /dev/stdout >"$TMP/redirected"
	equal "$(stat -c %a "$TMP"/{new,old,redirected} | xargs)" '600 600 644'
}

# cut_at SIZE SAMPLES OFFSET
cut_at()
{
	truncate -s "$1" "$DATA"
	equal "$(samples)" "$2"
	matches "$(<"$TMP/said")" "cut short at offset $3;"
}

cut_short()
{
	cp "$STORED" "$DATA"
	cut_at $((FEATURES + 20)) 142 $((FEATURES + 20))
	cut_at $((SAMPLE + 20)) 99 "$SAMPLE"
	cut_at $((SAMPLE + 3)) 99 "$SAMPLE"
	cut_at "$SAMPLE" 99 "$SAMPLE"
}

# perf leaves the size of the data 0 until it ends, and cgperf record the features.
never_finished()
{
	poke 48 8 0
	cut_at $((SAMPLE + 20)) 99 "$SAMPLE"
	poke 72 8 0
	cut_at "$(stat -c %s "$STORED")" 142 "$FEATURES"
	cut_at "$FEATURES" 142 "$FEATURES"
}

cut_pipe()
{
	{ begin; sample 3 1; } >"$DATA"
	matches "$(head -c -1 "$DATA" | cgperf report -i - 2>&1)" \
		'cut short at offset 256.*# 2 samples'
}

# damage OFFSET BYTES NUMBER REPORTED_OFFSET
damage()
{
	poke "$1" "$2" "$3"
	refuses "offset $4\\b" cgperf report -i "$DATA" --callers
}

damaged_header()
{
	damage 0 1 0 0
	damage 8 8 7 8
	damage 16 8 0 16
	damage 24 8 -1 24
	damage 32 8 $(($(number_at 16 8) << 40)) 24
	damage 40 8 -8 40
	damage 48 8 -1 40
	damage $((ATTRS + $(number_at 16 8) - 8)) 8 $((1 << 60)) "$ATTRS"
	head -c 50 "$STORED" >"$DATA"
	refuses 'offset 50' cgperf report -i "$DATA"
	: >"$DATA"
	refuses 'empty' cgperf report -i "$DATA"
}

# Each feature in turn is empty, too short, outside the file, and garbage.
optional_parts()
{
	local entry

	for ((entry = FEATURES; entry < $(number_at "$FEATURES" 8); entry += 16)); do
		poke $((entry + 8)) 8 0
		equal "$(samples)" 142
		lacks "$(<"$TMP/said")" 'cannot read|cut short'
		poke $((entry + 8)) 8 3
		equal "$(samples)" 142
		poke "$entry" 8 -1
		equal "$(samples)" 142
		poke "$(number_at "$entry" 8)" 8 -1
		equal "$(samples)" 142
	done
	poke "$(number_at "$FEATURES" 8)" 8 -1
	matches "$(cgperf report -i "$DATA" --header 2>&1)" 'cannot read the build ids'
	matches "$(cgperf report -i "$DATA" --header-only)" 'hostname'
}

optional_records()
{
	{ begin; put 8 8; emit 80 0; sample 3 1; } >"$DATA"
	equal "$(samples)" 3
	lacks "$(<"$TMP/said")" 'cannot read'
	{ begin; put 8 8 999; emit 80 0; emit 67 0; emit 78 0; sample 3 1; } >"$DATA"
	equal "$(samples)" 3
	matches "$(<"$TMP/said")" "cannot read the CPU's description and other"
}

other_versions()
{
	{ printf PERFFILE; tail -c +9 "$STORED"; } >"$DATA"
	refuses 'version 1 \(PERFFILE\)' cgperf report -i "$DATA"
	{ printf PERFILE3; tail -c +9 "$STORED"; } >"$DATA"
	refuses 'version 3' cgperf diff "$DATA" "$STORED"
}

damaged_records()
{
	damage $((SAMPLE + 6)) 2 0 "$SAMPLE"
	damage $((SAMPLE + 6)) 2 16 "$SAMPLE"
	damage $((SAMPLE + 6)) 2 65528 "$SAMPLE"
	damage "$SAMPLE" 4 $((1 << 30)) "$SAMPLE"
	damage $((SAMPLE + 56)) 8 $((1 << 61)) "$SAMPLE"
	{ begin; put 4 1 1; put 8 -1 -1 -1 -1; emit 3 0; } >"$DATA"
	refuses 'offset 96 ' cgperf report -i "$DATA"
	{ begin; put 8 1 2 3; emit 81 0; } >"$DATA"
	refuses 'offset 96 .*compressed' cgperf report -i "$DATA"
}

check "the first release's recording opens" stored
check "only its owner can read what is made of it" exports_are_private
check "a file that was cut opens up to its last whole record" cut_short
check "so does one whose recorder was killed" never_finished
check "so does a pipe" cut_pipe
check "a damaged header gets an error with its offset" damaged_header
check "so does a damaged record" damaged_records
check "an optional part that cannot be read costs no sample" optional_parts
check "nor does it in a pipe" optional_records
check "another version of the format is refused by its number" other_versions
finish
