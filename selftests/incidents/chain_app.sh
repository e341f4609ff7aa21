# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# wrk waits for nginx, which waits for the application, which is throttled.

. selftests/incidents/support/chain.sh || exit

VICTIM=client VERDICT=dependency CULPRIT=proxy ROOT='app quota app'

fault()
{
	put app cpu.max '1000 100000'
}

play
