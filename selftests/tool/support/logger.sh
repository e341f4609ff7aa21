# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Runs cgperf log in the background.

. selftests/tool/support/stat.sh

DB=$TMP/history.db

# It sleeps in poll() or ppoll(), by their numbers on x86 and arm64. Linux 5.10 has no wchan.
is_polling()
{
	[[ $(<"/proc/$1/syscall") =~ ^(7|271|73)' ' ]]
}

# log_start OPTION...: as $LOGGER; it is counting when this returns
log_start()
{
	cgperf log --history "$DB" "$@" &
	LOGGER=$!
	wait_for is_polling "$LOGGER"
}

log_stop()
{
	kill -TERM "$LOGGER"
	wait "$LOGGER"
}

# recall OPTION...: CSV, into $OUT
recall()
{
	cgperf stat --history "$DB" -x, -o "$OUT" "$@"
	cat "$OUT"
}
