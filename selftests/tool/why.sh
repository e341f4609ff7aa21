#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The shares that cgperf why gives its causes. selftests/full/why.sh has a load for each verdict.
#
# guest: -k 6.12 -I -c 2

. selftests/tap.sh
. selftests/tool/support/why.sh

WATCH_MS=1000
taskset -pc 0 $$ >/dev/null

neighbor()
{
	local hog

	spin web 1 server
	spin batch/job 1 hog
	hog=$!
	cgroup_make idle
	ask web idle
	cgroup_remove web batch
	equal "$(answer 'select(.cgroup == "/web") | .verdict, .culprit,
			 (.causes[0].process | .comm, .pid)')" "neighbor /batch/job hog $hog"
	near "$(answer 'select(.cgroup == "/web").causes[0].percent')" 50 0 2
	equal "$(answer 'select(.cgroup == "/idle") | .verdict, .causes, .advice')" 'none [] null'
}

# Of each 100 ms it is throttled for 60, runs for 20, and waits behind the hog for 20.
#
# While the kernel patches in the module's hooks, the emulator lets a load overrun its quota by up
# to 80 ms, which it pays back later. So a first observer has the hooks in before there is a quota.
two_causes()
{
	spin web 1 server
	spin batch 1 hog
	coproc cgperf why web -- sh -c 'echo; read -r _'
	wait_to_read -u "${COPROC[0]}"
	echo '20000 100000' >"$CG/web/cpu.max"
	WATCH_MS=2000 ask web
	equal "$(answer '.causes[] | .cause, .culprit')" 'quota /web neighbor /batch'
	near "$(answer .causes[0].percent)" 60 5
	tells 'lost .* throttled.*also lost .* behind batch' web
	echo >&"${COPROC[1]}"
	wait $!
	cgroup_remove web batch
}

# A weight of 20 beside one of 100 waits for 83% of the time.
ranking()
{
	spin slice/slow 1 server
	spin $'odd\e[2J"name' 1 hog
	echo 20 >"$CG/slice/cpu.weight"
	ask
	equal "$(jq -r .cgroup "$TMP/answer" | head -2)" $'/slice/slow\n/odd\e[2J"name'
	tells 'slow +(8[0-9]|90)%  a neighbour, odd\\x1b\[2J"name.*cpu.weight of slice to [0-9]+ \(now 20'
	cgroup_remove slice $'odd\e[2J"name'
}

bad_input()
{
	refuses "no .*'idel'.*idle" cgperf why idel
	refuses 'timeout takes .*soon' cgperf why --timeout soon
	refuses 'enter needs exactly one name' cgperf why --enter -- true
}

check "a neighbour and its process are named, and an idle cgroup has no cause" neighbor
check "a quota and a neighbour at once" two_causes
check "with no name, the worst comes first" ranking
check "bad input is refused" bad_input
finish
