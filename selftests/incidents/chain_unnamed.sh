# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Three cgroups wait because redis is throttled. The root cause must come first.

. selftests/incidents/support/chain.sh || exit

VICTIM=cache UNNAMED=yes VERDICT=quota CULPRIT=cache

fault()
{
	put cache cpu.max '1000 100000'
}

play
