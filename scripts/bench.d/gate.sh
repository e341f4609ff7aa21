#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What it costs a program to open or close a section.
# guest: -k 6.1 -i -c 1
# guest: -k 6.12 -i -c 1
. scripts/figure.sh

counted()
{
	cgperf stat --strict -o /dev/null -e task-clock "$@"
}

plain=$("$LOAD/bracket" prctl)
figure "prctl without the module" "$plain" instructions

mkfifo "$TMP/ctl" "$TMP/ack"
figure "round trip through perf stat --control" \
	"$(perf stat -o /dev/null -e task-clock -D -1 --control "fifo:$TMP/ctl,$TMP/ack" -- \
		"$LOAD/bracket" control "$TMP/ctl" "$TMP/ack" 2>/dev/null)" instructions

module_load
figure "added to a prctl, nobody observing" "$(calc "$("$LOAD/bracket" prctl) - $plain")" \
	instructions '<=' 400
figure "added to a prctl under cgperf stat" \
	"$(calc "$(counted -- "$LOAD/bracket" prctl) - $plain")" instructions '<=' 400
figure "a region's begin or end under cgperf stat --per-region" \
	"$(counted --per-region -- "$LOAD/bracket" region)" instructions '<=' 1500
finish
