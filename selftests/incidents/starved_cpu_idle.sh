# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The victim has cpu.idle set, and the kernel then refuses a new cpu.weight.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=neighbor CULPRIT=batch SHARE='90 100'
ADVICE='cpu\.idle .* to 0, and raise'

prepare()
{
	put web cpu.idle 1
	measured web cpu=1000
}

fault()
{
	hog batch
}

play
