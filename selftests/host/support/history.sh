# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Histories of a made-up machine. What load/made_up_log.c says it has stored is the witness.

export TZ=UTC LC_ALL=C.UTF-8
T0=1798254000	# 2026-12-26 03:00:00, where a made-up history begins by default
DB=$TMP/history.db TRUTH=$TMP/truth

fresh()
{
	rm -f "$DB"{,-wal,-shm} "$TRUTH"
}

# made_up [NAME=NUMBER...]: adds to $DB
made_up()
{
	"$LOAD/made_up_log" "$DB" "$@" >>"$TRUTH"
}

# truth time|wait|hog [SINCE UNTIL]: web's microseconds in the intervals that end within that
truth()
{
	awk -v what="$1" -v since="${2:-0}" -v until="${3:-1e12}" '
		$1 > since && $1 <= until { sum += what == "time" ? $2 : what == "wait" ? $3 : $4 }
		END { printf "%.0f\n", sum }' "$TRUTH"
}

# past ARGUMENT...: the JSON records of stat
past()
{
	cgperf stat --history "$DB" -j --log-fd 1 "$@" | grep '^{'
}

# stored EVENT [SINCE UNTIL]: web's microseconds, as stat gives them
stored()
{
	past --cgroup web -e "$1" ${2:+--since "@$2" --until "@$3"} |
		jq -r '."counter-value" | (tonumber? * 1000 | round) // .'
}

# is_exact [SINCE UNTIL]
is_exact()
{
	equal "$(stored task-clock "$@") $(stored wait-time "$@")" \
	      "$(truth time "$@") $(truth wait "$@")"
}

sql()
{
	sqlite3 "$DB" "$1"
}
