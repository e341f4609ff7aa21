# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Eight threads have a cpuset of one CPU, while another CPU idles.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=itself ADVICE='idle'

prepare()
{
	ON=$ALL_CPUS measured rehearsal threads=8 cpu=1000
}

fault()
{
	put web cpuset.cpus 1
	ON=$ALL_CPUS measured web threads=8 cpu=1000
}

play
