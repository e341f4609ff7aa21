# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A Go program with GOMAXPROCS=16 spends a limit of 250m in bursts.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=quota CULPRIT=web ADVICE='[1-3][0-9] threads' MEASURE=1.5

start_gophers()
{
	ON=$ALL_CPUS start "$1" env GOMAXPROCS=16 "$PREPARED/gophers"
	measure_it
	wait_for has_printed
}

prepare()
{
	start_gophers rehearsal
}

fault()
{
	put web cpu.max '25000 100000'
	start_gophers web
}

play
