#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On a kernel that keeps no pressure figures, stalls are not counted, and the cure is named.
#
# guest: -k 6.12 -c 2 -a psi=0

. selftests/tap.sh
. selftests/tool/support/why.sh

spin web 1 server

not_shown_as_zero()
{
	matches "$(cgperf stat --cgroup web -e io-stall true 2>&1)" '<not supported>.*psi=1'
	lacks "$(cgperf top -n 1 -I 50)" 'MEM%|IO%'
	cgperf export --once -I 50 >"$TMP/page"
	matches "$(<"$TMP/page")" 'user_seconds_total\{id="/web"'
	lacks "$(<"$TMP/page")" stall_seconds
}

why_says_what_it_lacks()
{
	matches "$(cgperf why --timeout 500 web)" 'nothing that could be measured.*psi=1'
	ask web
	equal "$(answer '.memory_stall_msec, .io_stall_msec')" 'null null'
}

quota_without_the_module()
{
	module_unload
	echo '20000 100000' >"$CG/web/cpu.max"
	ask web
	equal "$(answer '.verdict, .culprit')" 'quota /web'
}

check "stat, top and export show no stall of 0" not_shown_as_zero
check "why says what it could not measure" why_says_what_it_lacks
check "a quota is found with neither pressure nor the module" quota_without_the_module
finish
