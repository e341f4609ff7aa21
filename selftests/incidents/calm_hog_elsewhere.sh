# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A hog spins on another CPU.

. selftests/incidents/support/play.sh || exit

VICTIM=web

prepare()
{
	measured web cpu=2000 sleep=5000
}

fault()
{
	ON=0 hog batch
}

play
