#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# One answer of cgperf why from end to end. selftests/full/why.sh has a load for each verdict.

. selftests/tap.sh
. selftests/tool/support/why.sh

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
	near "$(answer 'select(.cgroup == "/web").causes[0].percent')" 50 0 10
	equal "$(answer 'select(.cgroup == "/idle") | .verdict, .causes, .advice')" 'none [] null'
}

bad_input()
{
	refuses "no .*'idel'.*idle" cgperf why idel
	refuses 'timeout takes a whole number' cgperf why --timeout 5s
	refuses 'enter needs exactly one name' cgperf why --enter -- true
}

check "a neighbour and its process are named, and an idle cgroup has no cause" neighbor
check "bad input is refused" bad_input
finish
