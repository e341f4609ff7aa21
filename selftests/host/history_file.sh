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
	local keep=$((400 * DAY)) days=0 step before

	fresh
	made_up keep="$keep" seconds=30 intervals=250 active=3 hog_from=10 hog_to=100
	before=$(past --tree --neighbors --until "@$((T0 + 7200))" | jq -c 'del(.removed)')
	for step in '2 1,2,3 60' '20 2,3 600' '100 3 3600'; do
		read -ra step <<<"$step"
		made_up keep="$keep" start=$((T0 + (days + 1) * DAY)) seconds="$DAY" \
			intervals=$((step[0] - days)) active=3
		days=${step[0]}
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

# a_wrong_start_loses_nothing SECONDS: the clock is off by so much, and is soon corrected
a_wrong_start_loses_nothing()
{
	local rows="SELECT id, level, hex(data) FROM intervals
		    WHERE since >= $T0 * 1e6 AND until <= ($T0 + 540) * 1e6" before

	fresh
	made_up intervals=120 hog_to=9
	before=$(sql "$rows")
	made_up start=$((T0 + 700 + $1)) intervals=2
	made_up start=$((T0 + 800 + $1)) step_at=1 step=$((-$1))
	equal "$(sql "$rows")" "$before"
	is_exact
	is_exact "$T0" $((T0 + 900))
}

the_future_is_left_out()
{
	local start=$((EPOCHSECONDS - 600))

	fresh
	made_up start=$((start + 365 * DAY))
	made_up start="$start"
	equal "$(past --cgroup web -e task-clock --since -1h | jq .seconds)" 60
	equal "$(past --cgroup web -e task-clock --since "@$((start + DAY))" | jq .seconds)" 60
	is_exact
}

# Ten minutes are logged on each of five days, and --keep is half an hour.
keep_counts_logged_time()
{
	local day

	fresh
	for day in 0 1 2 3 4; do
		made_up keep=1800 start=$((T0 + day * DAY)) intervals=120
	done
	equal "$(sql 'SELECT min(since) / 1000000 FROM intervals')" $((T0 + 2 * DAY))
	is_exact $((T0 + 2 * DAY)) $((T0 + 5 * DAY))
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
	trap 'kill -KILL $! 2>/dev/null || :' EXIT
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

version_1_is_carried_on()
{
	fresh
	install -m 600 selftests/host/support/history-1.db "$DB"
	made_up start=$((T0 + 365 * DAY))
	equal "$(stored task-clock "$T0" $((T0 + 150))) $(stored wait-time "$T0" $((T0 + 150)))" \
	      '36121097 19398532'
	is_exact $((T0 + 365 * DAY)) $((T0 + 366 * DAY))
	equal "$(cgperf why web --history "$DB" --until "@$((T0 + 150))" -j | jq -r .culprit)" /batch/hog
	equal "$(sql 'PRAGMA user_version')" 2
}

# has_state PID LETTER
has_state()
{
	[[ $(<"/proc/$1/stat") == *") $2 "* ]]
}

# pause_writer NAME=NUMBER...: as $!, once it has stored a minute; it will store as much again
pause_writer()
{
	start_writer intervals=24 pause_at=12 "$@" 2>"$TMP/said"
	wait_for has_state $! T
}

finish_writer()
{
	kill -CONT $!
	wait $!
}

# goes_on_after REGEX COMMAND...: the command, in the folder of the file, takes that away
goes_on_after()
{
	local DB=$TMP/top/folder/history.db

	rm -rf "$TMP/top"
	mkdir -p "$TMP/top/folder"
	DB=$TMP/top/folder/other.db made_up start=$((T0 - 600)) active=9 web=2
	fresh
	pause_writer
	(cd "$TMP/top/folder" && "${@:2}")
	finish_writer
	matches "$(<"$TMP/said")" "^cgperf: $DB was $1[^"$'\n'"]*\$"
	is_exact $((T0 + 60)) $((T0 + 120))
	equal "$(sql 'PRAGMA integrity_check')" ok
}

# is_renamed OLD NEW FILE: the file, which is then below $TMP/top, has the first minute
is_renamed()
{
	goes_on_after 'renamed; starting a new' mv "$1" "$2"
	DB=$TMP/top/$3
	equal "$(stored task-clock)" "$(truth time "$T0" $((T0 + 60)))"
}

# is_replaced COMMAND: by another history, which keeps what it had
is_replaced()
{
	goes_on_after replaced "$1" other.db history.db
	DB=$TMP/top/folder/history.db
	equal "$(past --cgroup web -e task-clock --until "@$((T0 + 60))" | jq .seconds)" 60
}

# loses_nothing_to COMMAND...
loses_nothing_to()
{
	goes_on_after 'replaced or changed' "$@"
	DB=$TMP/top/folder/history.db is_exact
}

a_foreign_replacement_is_left_alone()
{
	fresh
	pause_writer
	echo 'my notes' >"$DB"
	finish_writer && fail 'it went on'
	matches "$(<"$TMP/said")" 'not a history'
	equal "$(<"$DB")" 'my notes'
}

# The manual's way. A reader keeps the newest intervals out of the file itself meanwhile.
a_running_logger_is_copied()
{
	local writer

	fresh
	pause_writer
	writer=$!
	coproc sqlite3 "$DB"
	echo 'BEGIN; SELECT count(*) FROM intervals;' >&"${COPROC[1]}"
	wait_to_read -u "${COPROC[0]}"
	kill -CONT "$writer"
	wait_for has_lines 24
	sql "VACUUM INTO '$TMP/copy.db'"
	echo .quit >&"${COPROC[1]}"
	wait
	DB=$TMP/copy.db is_exact
	DB=$TMP/copy.db made_up start=$((T0 + 120))
	DB=$TMP/copy.db is_exact
}

# The limit on the size of files stands in for a full disk.
failed_writes_are_made_up_for()
{
	fresh
	trap '' XFSZ
	ulimit -Sf 100
	pause_writer active=200
	matches "$(<"$TMP/said")" 'cannot write .*File too large.*trying again'
	prlimit --pid $! --fsize=unlimited:
	finish_writer
	matches "$(<"$TMP/said")" 'is being written again'
	is_exact
	equal "$(sql 'SELECT count(*) FROM intervals WHERE level = 0')" 24
}

# Eight intervals take 1 MiB. The writer sleeps only while it can keep no more of them.
the_backlog_is_bounded()
{
	fresh
	trap '' XFSZ
	ulimit -Sf 100
	start_writer intervals=250 active=2000 judge=0
	wait_for has_lines 50
	wait_for has_state $! S
	near "$(wc -l <"$TRUTH")" 130 10
	prlimit --pid $! --fsize=unlimited:
	wait $!
	is_exact
}

a_stop_on_a_failing_disk_says_what_is_lost()
{
	local kept

	fresh
	(
		trap '' XFSZ
		ulimit -f 100
		made_up intervals=100 active=50 2>"$TMP/said" && fail 'status 0'
		matches "$(<"$TMP/said")" 'intervals are lost'
	)
	kept=$(sql 'SELECT count(*) FROM intervals WHERE level = 0')
	matches "$(<"$TMP/said")" "the last $((100 - kept)) intervals are lost"
	is_exact "$T0" $((T0 + 5 * kept))
	made_up start=$((T0 + 9000))
}

RANDOM=${SEED:-1}
check "totals, histograms and blame stay as data gets coarser" coarsening_is_exact
check "after a week, data and names expire" old_data_expires
check "a start with the clock a year ahead loses nothing" a_wrong_start_loses_nothing $((365 * DAY))
check "nor does one with the clock a year behind" a_wrong_start_loses_nothing $((-365 * DAY))
check "--since leaves out what a wrong clock put into the future" the_future_is_left_out
check "--keep counts the time that was logged" keep_counts_logged_time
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
check "and is carried on, a year later" version_1_is_carried_on
check "a file that is deleted is started anew" goes_on_after 'deleted; starting a new' rm history.db
check "so is one whose folders are deleted" goes_on_after deleted rm -r "$TMP/top"
check "a file that is renamed is left whole" is_renamed history.db old.db folder/old.db
check "so is one whose folder is renamed" is_renamed ../folder ../old old/history.db
check "a file that is emptied is started anew" goes_on_after replaced truncate -s 0 history.db
check "a history that is moved into its place is carried on" is_replaced mv
check "so is one that is copied over it" is_replaced cp
check "a deleted WAL loses nothing" loses_nothing_to rm history.db-wal
check "nor does touch" loses_nothing_to touch -d yesterday history.db
check "a foreign file in its place is left alone" a_foreign_replacement_is_left_alone
check "it can be copied while it is written and read" a_running_logger_is_copied
check "writes that failed are made up for" failed_writes_are_made_up_for
check "what waits for the disk is bounded" the_backlog_is_bounded
check "a stop on a failing disk says what is lost" a_stop_on_a_failing_disk_says_what_is_lost
finish
