# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A peer on another machine takes 150 ms to answer. A program behind a tun device plays that
# machine.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=dependency CULPRIT=192.0.2.2:5432

prepare()
{
	load_modules drivers/net/tun
	ip tuntap add wire mode tun
	afterwards 'ip link delete wire'
	ip address add 192.0.2.1/24 dev wire
	ip link set wire up
	ON=0 start / distant wire 150
	peer=$!
	wait_for has_printed
	measured web ask=192.0.2.2:5432 sleep=20000
}

fault()
{
	kill -USR1 "$peer"
}

play
