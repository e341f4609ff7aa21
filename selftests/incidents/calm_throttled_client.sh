# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A server is idle because its client is throttled. It does not wait for that client.

. selftests/incidents/support/play.sh || exit

VICTIM=db

prepare()
{
	work db serve=127.0.0.1:8006 cpu=200
	measured web cpu=5000 ask=127.0.0.1:8006
}

fault()
{
	put web cpu.max '5000 100000'
}

play
