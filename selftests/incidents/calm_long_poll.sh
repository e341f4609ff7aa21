# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A client waits for answers that an idle server gives once a second.

. selftests/incidents/support/play.sh || exit

VICTIM=web

prepare()
{
	work events serve=127.0.0.1:8006 sleep=1000000
	start web worker ask=127.0.0.1:8006
	measure_it
}

play
