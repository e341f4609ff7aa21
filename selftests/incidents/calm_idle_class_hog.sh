# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A hog shares the CPU, but has cpu.idle set and yields at once.

. selftests/incidents/support/play.sh || exit

VICTIM=web

prepare()
{
	put batch cpu.idle 1
	measured web cpu=5000 sleep=10000
}

fault()
{
	hog batch
}

play
