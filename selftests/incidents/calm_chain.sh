# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# wrk, nginx, the application and redis are all healthy.

. selftests/incidents/support/chain.sh || exit

VICTIM=proxy

play
