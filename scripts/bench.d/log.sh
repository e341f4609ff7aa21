#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# cgperf log beside Debian's atop, which keeps processes and not cgroups. Both write every 5 s, on
# a machine with 200 cgroups whose one process each wakes once a second. A cost is the CPU time of
# the logger's own process, in the kernel too; what the module does elsewhere is not in it.
#
# guest: -k 6.12 -i -c 1

. scripts/figure.sh
. scripts/bench.d/support/visit.sh

DB=$TMP/history.db

# SQLite's WAL is reused, and does not grow.
state()
{
	echo "$(cgroup_stat ours usage_usec) $(stat -c %s "$DB")" \
	     "$(cgroup_stat theirs usage_usec) $(stat -c %s "$TMP/atop")"
}

# compare NAME INTERVALS
compare()
{
	local before after

	read -ra before < <(state)
	sleep $(($2 * 5))
	read -ra after < <(state)
	figure "$1: cgperf log" "$(calc "(${after[0]} - ${before[0]}) / $2 / 1000" 1)" 'M instr.'
	figure "$1: atop" "$(calc "(${after[2]} - ${before[2]}) / $2 / 1000" 1)" 'M instr.'
	figure "$1: cgperf log against atop" \
		"$(calc "(${after[0]} - ${before[0]}) / (${after[2]} - ${before[2]})" 3)" times '<=' 0.2
	figure "$1: cgperf log" "$(calc "(${after[1]} - ${before[1]}) / $2")" bytes
	figure "$1: atop" "$(calc "(${after[3]} - ${before[3]}) / $2")" bytes
}

# churn FIRST LAST: in each of those rounds 200 cgroups come and go. Prints the median of the
# logger's memory in KiB, which rises for each sum of intervals and falls after it.
churn()
{
	local round

	for ((round = $1; round <= $2; round++)); do
		cgroup_make "churn/$round-"{1..200}
		visit "churn/$round-"{1..200}
		sleep 5
		rmdir "$CG/churn/$round-"{1..200}
		awk '$1 == "RssAnon:" { print $2 }' "/proc/$logger/status"
	done | sort -n | sed -n "$((($2 - $1) / 2 + 1))p"
}

module_load
cgroup_make ours theirs crowd limited many/{1..200}
for name in many/{1..200}; do
	cgroup_start "$name" perl -e 'sleep 1 while 1'
done
cgroup_start ours cgperf log --history "$DB"
logger=$!
cgroup_start theirs "$ATOP" -w "$TMP/atop" 5
disown -a
sleep 17
compare "an interval" 24
echo +cpu >"$CG/cgroup.subtree_control"
echo '10000 100000' >"$CG/limited/cpu.max"
cgroup_start limited sh -c 'while :; do :; done'
for _ in {1..6}; do
	cgroup_start crowd sh -c 'while :; do :; done'
done
disown -a
compare "with six spinners, and one throttled" 3
cgroup_remove crowd limited many theirs

cgroup_make idle/{1..5000}
sleep 30
start=$(cgroup_stat ours usage_usec)
sleep 60
figure "an interval with 5,000 idle cgroups" \
	"$(calc "($(cgroup_stat ours usage_usec) - $start) / 12 / 1000" 1)" 'M instr.' '<=' 20
rmdir "$CG"/idle/{1..5000}

# The logger keeps the paths of the last 8,192 removed cgroups, so begin when it has that many.
churn 1 50 >/dev/null
early=$(churn 51 100) late=$(churn 101 150)
figure "the logger's memory after 10,000 to 20,000 cgroups" "$early" KiB
figure "the logger's memory after 20,000 to 30,000" "$late" KiB
figure "the logger's memory grew by" "$(calc "$late / $early" 2)" times '<=' 1.1
finish
