# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# nginx waits for the application, which waits behind a hog.

. selftests/incidents/support/chain.sh || exit

VICTIM=proxy VERDICT=dependency CULPRIT=app ROOT='app neighbor batch'

prepare()
{
	put app cpu.weight 2
	start_chain 0
}

fault()
{
	hog batch
}

play
