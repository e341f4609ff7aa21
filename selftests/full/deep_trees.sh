#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A user makes cgroups without end in a delegated subtree, and root's commands go on.
# guest: -k 6.12 -c 2
# timeout: 900

. selftests/tap.sh
. selftests/tool/support/exporter.sh

LONG=$(printf 'n%.0s' {1..250})
NOTE='count as part of it'

# chain NAME LEVELS: a path
chain()
{
	local path='' level

	for ((level = 0; level < $2; level++)); do
		path+=/$1
	done
	echo "$path"
}

# at_bottom NAME LEVELS COMMAND...: runs it in such a chain below "user", made if need be
at_bottom()
{
	perl -e '($name, $levels) = splice @ARGV, 0, 2;
		 chdir "/sys/fs/cgroup/user" or die;
		 mkdir($name), chdir($name) or die for 1 .. $levels;
		 open $procs, ">cgroup.procs" and syswrite $procs, 0 or die;
		 chdir "/"; exec @ARGV' "$@"
}

commands_go_on()
{
	local last

	last=/user$(chain a 63)
	at_bottom a 1100 true
	ulimit -n 256
	export -f at_bottom
	cgperf stat --tree -e task-clock -o "$TMP/tree" -- bash -c 'at_bottom "$@"' - a 1100 true
	matches "$(<"$TMP/tree")" " web.service .*below $last .*$NOTE"
	matches "$(cgperf top --batch -n 1 -I 100)" 'web.service'
	matches "$(cgperf stat -x, --log-fd 1 -e task-clock --timeout 1 --cgroup web.service)" \
		,/system.slice/web.service,
}

time_goes_to_the_ancestor()
{
	local last before

	last=/user$(chain a 63) before=$(cgroup_stat "$last/a" usage_usec)
	export -f at_bottom
	cgperf stat --tree -j -e task-clock -o "$TMP/json" -- \
		bash -c 'at_bottom "$@"' - a 1100 "$LOAD/steps" spin=500
	near "$(jq -r --arg path "$last" 'select(."cgroup-path" == $path)."counter-value"' \
		"$TMP/json")" "$(($(cgroup_stat "$last/a" usage_usec) - before))e-3" 5 20
	lacks "$(<"$TMP/json")" "$last/a"
}

so_do_samples()
{
	export -f at_bottom
	cgperf record -a -e cpu-clock -F 200 -o "$TMP/data" -- \
		bash -c 'at_bottom "$@"' - a 1100 "$LOAD/steps" spin=1000
	holds "$(cgperf report -i "$TMP/data" -j -s cgroup |
		 jq --arg path "/user$(chain a 63)" 'select(.cgroup == $path).samples')" '>' 100
	cgroup_remove user/a
}

long_names_leave_the_scrape_small()
{
	local last

	last=/user$(chain "$LONG" 4)
	export_start
	at_bottom "$LONG" 1500 "$LOAD/steps" spin=1000
	scrape
	holds "${#page}" '<' 200000
	holds "$(awk '$1 == "VmHWM:" { print $2 }' "/proc/$exporter/status")" '<' 30000
	near "$(series "cpu_seconds_total{id=\"$last\"}")" "$(cgroup_stat user/"$LONG" usage_usec)e-6" 5 0.05
	equal "$(series "hidden_descendants{id=\"$last\"}")" 1
	cgroup_remove "user/$LONG"
}

so_do_many_of_them()
{
	local parent

	parent=/user$(chain "$LONG" 3)
	cgroup_make "$parent"
	export_start
	perl -e 'for (1 .. 4000) {
			mkdir "$ARGV[0]$_";
			open $procs, ">$ARGV[0]$_/cgroup.procs" and syswrite $procs, 0 or die;
			select undef, undef, undef, 0.0001;
		 }' "$CG$parent/$LONG"
	curl -s "$url" >"$TMP/page"
	holds "$(grep -c '^cgperf_cpu_seconds_total' "$TMP/page")" '<' 400
	grep -qxF "cgperf_hidden_descendants{id=\"$parent\"} 1" "$TMP/page"
	near "$(awk '/^cgperf_cpu_seconds_total.id="\/user/ { sum += $2 } END { print sum }' \
		"$TMP/page")" "$(cgroup_stat "user/$LONG" usage_usec)e-6" 5 0.05
}

a_long_message_keeps_its_end()
{
	refuses 'no such cgroup.*\.\..*cgroups are directories in' \
		cgperf stat --cgroup "$(chain "$LONG" 12)" true
}

cgroup_make user system.slice/web.service
check "stat, top and names work beside 1,100 nested cgroups, and say what is left out" commands_go_on
check "time past the limit goes to the last cgroup within it" time_goes_to_the_ancestor
check "so do samples" so_do_samples
check "1,500 nested long names leave a scrape small" long_names_leave_the_scrape_small
check "4,000 side by side leave it bounded, and lose no time" so_do_many_of_them
check "a long message keeps its end" a_long_message_keeps_its_end
finish
