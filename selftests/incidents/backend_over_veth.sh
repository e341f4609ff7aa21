# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The throttled service is in another network namespace, as a container is.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=dependency CULPRIT=db ROOT='db quota db'

prepare()
{
	load_modules drivers/net/veth
	start db unshare -n worker serve=0.0.0.0:8003 cpu=2000
	wait_for has_printed
	ip link add near type veth peer name far netns $!
	nsenter -t $! -n sh -c 'ip address add 198.51.100.2/24 dev far && ip link set far up'
	ip address add 198.51.100.1/24 dev near
	ip link set near up
	measured web ask=198.51.100.2:8003 sleep=25000
}

fault()
{
	put db cpu.max '1000 100000'
}

play
