# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The victim is throttled, and while it may run it waits behind a hog.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=quota CULPRIT=web SECOND='neighbor batch'

prepare()
{
	measured web cpu=1000
}

fault()
{
	put web cpu.max '22000 100000'
	hog batch
}

end_second()
{
	stop batch
}

play
