# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The application froze before why started, so nginx's request is never answered and no packet is
# seen.

. selftests/incidents/support/chain.sh || exit

VICTIM=proxy VERDICT=dependency CULPRIT=app ROOT='app stopped app'

fault()
{
	put app cgroup.freeze 1
	sleep 0.1
}

play
