# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# wrk waits for nginx, which is throttled.

. selftests/incidents/support/chain.sh || exit

VICTIM=client VERDICT=dependency CULPRIT=proxy ROOT='proxy quota proxy'

fault()
{
	put proxy cpu.max '1000 100000'
}

play
