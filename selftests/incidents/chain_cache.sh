# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The cause is three hops away from wrk: redis is throttled.

. selftests/incidents/support/chain.sh || exit

VICTIM=client VERDICT=dependency CULPRIT=proxy ROOT='cache quota cache'

fault()
{
	put cache cpu.max '1000 100000'
}

play
