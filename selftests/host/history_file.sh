#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The history's file: its limits, and what it survives.

# The writer syncs thousands of times, which would take minutes on a busy disk.
export TMPDIR=/dev/shm
. selftests/tap.sh
. selftests/host/support/history.sh

DAY=86400

levels()
{
	sql "SELECT group_concat(DISTINCT level) FROM (SELECT level FROM intervals
	     WHERE since < ($T0 + 7200) * 1e6 AND level < 4 ORDER BY level)"
}

coarsening_is_exact()
{
	local keep=$((400 * DAY)) step before

	fresh
	made_up keep="$keep" seconds=30 intervals=250 active=3 hog_from=10 hog_to=100
	before=$(past --tree --neighbors --until "@$((T0 + 7200))" | jq -c 'del(.removed)')
	for step in '2 1,2,3 60' '20 2,3 600' '100 3 3600'; do
		read -ra step <<<"$step"
		made_up keep="$keep" start=$((T0 + step[0] * DAY)) active=3
		equal "$(levels)" "${step[1]}"
		is_exact
		is_exact "$T0" $((T0 + step[2]))
		equal "$(past --tree --neighbors --until "@$((T0 + 7200))" | jq -c 'del(.removed)')" \
		      "$before"
	done
	matches "$(cgperf stat --history "$DB" --since "@$((T0 + 60))" --until "@$((T0 + 120))" 2>&1)" \
		'the nearest that the history has is the 1h from 2026-12-26 03:00:00'
}

old_data_expires()
{
	fresh
	made_up seconds=3600 intervals=240 hog_to=5
	refuses 'runs from 2026-12-29 03:00:00' cgperf stat --history "$DB" --until "@$((T0 + DAY))"
	is_exact $((T0 + 3 * DAY)) $((T0 + 10 * DAY))
	equal "$(sql "SELECT count(*) FROM cgroups WHERE path = '/batch/hog'")" 0
	equal "$(sql 'SELECT min(since) / 1000000 FROM intervals')" $((T0 + 3 * DAY))
}

largest()
{
	awk '$5 > most { most = $5 } END { print most }' "$TRUTH"
}

# What is left is exact, up to the last interval.
rest_is_exact()
{
	local since

	since=$(sql 'SELECT min(since) / 1000000 FROM intervals WHERE level < 4')
	is_exact "$since" "$(tail -1 "$TRUTH" | cut -d' ' -f1)"
	equal "$(sql 'PRAGMA integrity_check')" ok
}

# fits NAME=NUMBER...
fits()
{
	fresh
	made_up size=1 intervals=600 "$@"
	holds "$(largest)" '<=' 1048576
	holds "$(largest)" '>' 500000
	rest_is_exact
	cgperf stalls --history "$DB" -s
}

a_lower_limit_shrinks_it()
{
	fresh
	made_up intervals=220 active=200
	holds "$(largest)" '>' 2097152
	made_up start=$((T0 + 1100)) size=1 active=200 intervals=1
	holds "$(tail -1 "$TRUTH" | cut -d' ' -f5)" '<=' 1048576
	rest_is_exact
	refuses '--max-size is too small for 3005 cgroups' made_up start=$((T0 + 1200)) size=1 active=3000
}

has_lines()
{
	(($(wc -l <"$TRUTH") >= $1))
}

# start_writer NAME=NUMBER...: as $!
start_writer()
{
	touch "$TRUTH"
	"$LOAD/made_up_log" "$DB" intervals=1000000 "$@" >>"$TRUTH" &
	trap 'kill -KILL $! 2>/dev/null' EXIT
}

# The file is full, so a kill may also meet the adding up and the dropping of rows. The cgroups
# are few enough that it still has room for the single intervals of the last minute.
sigkill_loses_nothing_stored()
{
	local start=$((T0 + 3000)) last

	fresh
	made_up intervals=600 size=1 active=25
	holds "$(sql 'SELECT count(*) FROM intervals WHERE level = 0')" '<' 600
	for _ in {1..30}; do
		start_writer start="$start" size=1 active=25
		wait_for has_lines $(($(wc -l <"$TRUTH") + 1))
		sleep "0.0$RANDOM"
		kill -KILL $!
		wait $! 2>/dev/null || :
		last=$(tail -1 "$TRUTH" | cut -d' ' -f1)
		is_exact $((last - 5)) "$last"
		# One more may have been stored, and not yet reported.
		if [[ $(sql 'SELECT max(until) / 1000000 FROM intervals') != "$last" ]]; then
			last=$((last + 5))
			echo "$last $(stored task-clock $((last - 5)) "$last")" \
			     "$(stored wait-time $((last - 5)) "$last")" >>"$TRUTH"
		fi
		rest_is_exact
		start=$last
	done
	trap - EXIT
}

is_read_while_written()
{
	local last

	fresh
	start_writer active=20
	wait_for has_lines 3
	for _ in {1..20}; do
		last=$(tail -2 "$TRUTH" | head -1 | cut -d' ' -f1)
		is_exact "$T0" "$last"
	done
	refuses "another 'cgperf log' is writing" made_up
	kill -0 $!
}

a_stuck_reader_breaks_no_limit()
{
	local lines

	fresh
	start_writer size=1 active=100
	wait_for has_lines 3
	{ echo 'BEGIN; SELECT count(*) FROM intervals;'; sleep 2; } | sqlite3 "$DB"
	lines=$(wc -l <"$TRUTH")
	wait_for has_lines $((lines + 20))
	holds "$(largest)" '<=' 1048576
}

a_copy_is_read_anywhere()
{
	fresh
	made_up
	equal "$(stat -c %a "$DB")" 600
	mkdir "$TMP/odd ?#%name"
	cp "$DB" "$TMP/odd ?#%name/copy"
	DB="$TMP/odd ?#%name/copy" is_exact
	equal "$(ls "$TMP/odd ?#%name")" copy
}

# is_refused REGEX: by a reader and by a writer, which leave it as it is
is_refused()
{
	cp "$DB" "$TMP/before"
	refuses "$1" cgperf stat --history "$DB" -o /dev/null
	refuses "$1" made_up start=$((T0 + 9000))
	cmp "$DB" "$TMP/before"
}

other_files_are_left_alone()
{
	fresh
	echo 'my notes' >"$DB"
	is_refused 'not a history'
	fresh
	sql 'CREATE TABLE mine (x)'
	is_refused 'not a history'
	fresh
	made_up
	sql 'PRAGMA user_version = 7'
	is_refused 'version 7 of the format'
	refuses 'not a regular file' cgperf stat --history "$TMP"
}

damage_is_refused()
{
	fresh
	made_up intervals=100 active=30
	cp "$DB" "$TMP/good"
	truncate -s 100000 "$DB"
	is_refused 'is damaged'
	cp "$TMP/good" "$DB"
	dd if=/dev/zero of="$DB" bs=4096 seek=2 count=8 conv=notrunc status=none
	is_refused 'is damaged'
}

# A figure is right or refused, whichever byte is hit.
damage_gives_no_wrong_figure()
{
	local wanted got size

	cp "$TMP/good" "$DB"
	wanted=$(truth time) size=$(stat -c %s "$DB")
	sql "UPDATE intervals SET data = substr(data, 1, 99) || 'x' || substr(data, 101)"
	refuses 'damaged: the interval from .* cannot be read' cgperf stat --history "$DB"
	for _ in {1..100}; do
		cp "$TMP/good" "$DB"
		printf '\x55' | dd of="$DB" bs=1 seek=$(((RANDOM << 15 | RANDOM) % size)) conv=notrunc \
			status=none
		if got=$(cgperf stat --history "$DB" -j --strict --cgroup web -e task-clock 2>&1); then
			equal "$(jq '."counter-value" | tonumber * 1000 | round' <<<"$got")" "$wanted"
		else
			equal $? 1
		fi
	done
}

# It was made with: intervals=30 active=2 hog_from=12 hog_to=18. Never make it anew.
version_1_is_read()
{
	local DB=selftests/host/support/history-1.db

	equal "$(stored task-clock) $(stored wait-time)" '36121097 19398532'
	equal "$(cgperf why web --history "$DB" -j | jq -r .culprit)" /batch/hog
	equal "$(cgperf stalls --history "$DB" --cgroup web -j | jq .msec | uniq -c | xargs)" '6 52'
}

a_write_fails()
{
	fresh
	(
		trap '' XFSZ
		ulimit -f 300
		refuses 'cannot write .*(File too large|disk I/O error)' made_up intervals=500 active=50
	)
	is_exact "$T0" "$(tail -1 "$TRUTH" | cut -d' ' -f1)"
	made_up start=$((T0 + 9000))
}

RANDOM=${SEED:-1}
check "totals, histograms and blame stay as data gets coarser" coarsening_is_exact
check "after a week, data and names expire" old_data_expires
check "the size limit holds with many cgroups" fits active=100
check "the size limit holds with ever new cgroups" fits fleeting=40
check "the size limit holds with many stalls" fits active=4 stalls=200
check "a lower limit shrinks the file" a_lower_limit_shrinks_it
check "SIGKILL loses nothing that was stored" sigkill_loses_nothing_stored
check "it is read while it is written, but has one writer" is_read_while_written
check "a stuck reader breaks no limit" a_stuck_reader_breaks_no_limit
check "it is private, and a copy needs nothing else" a_copy_is_read_anywhere
check "foreign and newer files are refused" other_files_are_left_alone
check "a damaged file is refused" damage_is_refused
check "a damaged byte gives no wrong figure" damage_gives_no_wrong_figure
check "the sample of version 1 is read" version_1_is_read
check "a write that fails is said, and loses nothing older" a_write_fails
finish
