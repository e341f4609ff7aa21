# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The limit is the parent's.

. selftests/incidents/support/play.sh || exit

VICTIM=pod/web VERDICT=quota CULPRIT=pod SHARE='70 90'

prepare()
{
	measured pod/web cpu=1000
}

fault()
{
	put pod cpu.max '20000 100000'
}

play
