# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# An idle server waits in io_uring for a pipe, which some kernels count as a wait for I/O.

. selftests/incidents/support/play.sh || exit

VICTIM=web

prepare()
{
	work web uring
}

play
