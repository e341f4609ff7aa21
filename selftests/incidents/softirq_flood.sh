# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# RPS steers a neighbour's UDP packets to the victim's CPU. The kernel books that time as the
# victim's own, so the load counts turns of a loop. It loses more than the softirqs take: to
# the IPIs, and to the sender's CPU on a busy host.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=interrupts CULPRIT='flood null' SHARE='15 85'
NOT_ADVICE='raise[^.]*cpu\.weight'

RPS=/sys/class/net/lo/queues/rx-0/rps_cpus

prepare()
{
	echo 2 >$RPS
	afterwards "echo 0 >$RPS"
	measured web loop=100000
}

fault()
{
	# It must not be crowded out by cgperf.
	put flood cpu.weight 400
	ON=0 work flood name=flood flood=127.0.0.1:8009 sleep=200
}

play
