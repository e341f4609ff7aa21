#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A process with many threads. The guest counts instructions, or the process's clock would include
# the time that the host takes to wake an idle CPU.
#
# guest: -k 6.12 -I -c 2

. selftests/tap.sh
. selftests/tool/support/counting.sh

crowd_agrees_with_its_clock()
{
	local pid before after

	coproc "$LOAD/crowd" 2000
	read -r -u "${COPROC[0]}" pid
	count_start -p "$pid" -e task-clock -D -1
	echo >&"${COPROC[1]}"
	read -r -u "${COPROC[0]}" before
	control_tell enable
	echo >&"${COPROC[1]}"
	sleep 3
	echo >&"${COPROC[1]}"
	read -r -u "${COPROC[0]}" after
	count_stop
	near "$(value task-clock)" "$(awk "BEGIN { print $after - $before }")" 1
	echo end >&"${COPROC[1]}"
	wait
}

check "-p on 2,000 threads agrees with the process's CPU clock" crowd_agrees_with_its_clock
finish
