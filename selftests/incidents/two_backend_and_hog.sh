# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# One process of the victim waits for a throttled service, and another behind a hog.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=dependency CULPRIT=db ROOT='db quota db' SECOND='neighbor batch'

prepare()
{
	work web cpu=1000
	work db serve=127.0.0.1:8005 cpu=2000
	measured web ask=127.0.0.1:8005 sleep=25000
}

fault()
{
	put db cpu.max '1000 100000'
	hog batch
}

end_second()
{
	stop batch
}

play
