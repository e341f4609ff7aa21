# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# wrk itself is throttled. The services behind it are healthy.

. selftests/incidents/support/chain.sh || exit

VICTIM=client VERDICT=quota CULPRIT=client

fault()
{
	put client cpu.max '1000 250000'
}

play
