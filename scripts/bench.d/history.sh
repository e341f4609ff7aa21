#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The size of a history and the speed of its answers, on the made-up machine of
# selftests/load/made_up_log.c, whose figures vary at random. It runs on the build machine.
# A time is CPU time, the best of five, with the file in the page cache.

. scripts/figure.sh

export TZ=UTC
DB=$TMP/history.db DAY=86400 END=1798254000

# made_up NAME=NUMBER...: the five cgroups around web count among the active. Six of the others are
# held back at random, which gives an incident every few intervals.
made_up()
{
	"$LOAD/made_up_log" "$DB" "$@" >"$TMP/truth" || exit
}

rows_bytes()
{
	sqlite3 "$DB" 'SELECT sum(length(data)) FROM intervals'
}

sizes()
{
	local rows

	made_up intervals=720 active=196 calm=190
	rows=$(rows_bytes)
	figure "an active cgroup's interval, of the whole file" \
		"$(calc "$(stat -c %s "$DB") / 720 / 200" 1)" bytes '<=' 128
	rm "$DB"
	made_up intervals=720 active=196 calm=190 idle=1000
	figure "an idle cgroup's interval" "$(calc "($(rows_bytes) - $rows) / 720 / 1000" 1)" bytes \
		'<=' 0
	rm "$DB"
	made_up intervals=720 active=196 calm=190 stalls=100
	figure "a stall with one culprit" "$(calc "($(rows_bytes) - $rows) / 720 / 100" 1)" bytes
	rm "$DB"
}

# measure COMMAND OPTION...: sets $seconds and $megabytes
measure()
{
	local TIMEFORMAT='%3U + %3S'

	for _ in 1 2 3 4 5; do
		{ time command time -o "$TMP/memory" -f %M cgperf "$@" --history "$DB" &>/dev/null; } \
			2>"$TMP/cpu" || exit
		echo "$(calc "$(<"$TMP/cpu")" 3) $(calc "$(<"$TMP/memory") / 1024" 1)"
	done | sort -g >"$TMP/times"
	read -r seconds megabytes <"$TMP/times"
}

# query NAME COMMAND OPTION...
query()
{
	measure "${@:2}"
	figure "$1" "$seconds" s '<' 1
	figure "$1" "$megabytes" MiB '<' 100
}

MINUTE=(--since "@$((END - 1835))" --until "@$((END - 1775))")
WEEK=(--since "@$((END - 7 * DAY + 3600 + 420))" --until "@$((END - 35))")

# What is older than a day would have been added up to minutes by now.
a_week()
{
	made_up active=196 calm=190 start=$((END - 7 * DAY)) seconds=60 intervals=$((6 * 1440))
	made_up active=196 calm=190 start=$((END - DAY)) intervals=$((DAY / 5))
	figure "a week of 200 cgroups" "$(calc "$(stat -c %s "$DB") / 2^20")" MiB
	figure "the writer's memory from hour 2 to hour 24 grew by" \
		"$(awk 'NR <= 1440 && $6 > early { early = $6 } $6 > late { late = $6 }
			END { printf "%.2f", late / early }' "$TMP/truth")" times '<=' 1.1
	query "stat --tree --neighbors of a minute" stat --tree --neighbors "${MINUTE[@]}"
	query "stat --tree --neighbors of the week" stat --tree --neighbors "${WEEK[@]}"
	figure "its incidents" "$(sqlite3 "$DB" 'SELECT count(*) FROM incidents')" incidents
	query "why of the week" why "${WEEK[@]}"
	query "size of the week" size
	query "stalls of the week" stalls "${WEEK[@]}"
	measure stat --cgroup web -I 60000 "${WEEK[@]}"
	figure "stat -I 60000 through the week" "$seconds" s
	rm "$DB"
}

# coarse_week CGROUPS: sets $minute, $week, $why and $size. The rows that these read are as in a full week.
coarse_week()
{
	local machine=("active=$(($1 - 4))" "calm=$(($1 - 10))" size=100000)

	made_up "${machine[@]}" start=$((END - 7 * DAY)) seconds=600 intervals=$((7 * 144 - 6))
	made_up "${machine[@]}" start=$((END - 3600)) intervals=720
	measure stat --tree --neighbors "${MINUTE[@]}"
	minute=$seconds
	measure stat --tree --neighbors "${WEEK[@]}"
	week=$seconds
	figure "the week of $1 cgroups" "$seconds" s
	figure "the week of $1 cgroups" "$megabytes" MiB
	measure why "${WEEK[@]}"
	why=$seconds
	measure size
	size=$seconds
	rm "$DB"
}

sizes
a_week
coarse_week 200
few_minute=$minute few_week=$week few_why=$why few_size=$size
coarse_week 2000
figure "a minute of ten times the cgroups takes" "$(calc "$minute / $few_minute" 1)" times '<=' 12
figure "a week of ten times the cgroups takes" "$(calc "$week / $few_week" 1)" times '<=' 12
figure "why of ten times the cgroups takes" "$(calc "$why / $few_why" 1)" times '<=' 12
figure "size of ten times the cgroups takes" "$(calc "$size / $few_size" 1)" times '<=' 12
finish
