# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# systemd owns the limit of a service, so the cure is a property of the unit.

. selftests/incidents/support/play.sh || exit

VICTIM=/system.slice/shop.service VERDICT=quota CULPRIT=$VICTIM
ADVICE='CPUQuota' OWNER=systemctl

prepare()
{
	measured $VICTIM cpu=1000
}

fault()
{
	put $VICTIM cpu.max '20000 100000'
}

play
