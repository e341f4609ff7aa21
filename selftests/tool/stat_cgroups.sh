#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# cgperf stat against cpu.stat, while cgroups come, go and nest. The loads are short, so the guest
# counts instructions: then the host cannot stall it between the scheduler's clock and ours.
#
# guest: -k 6.1 -i -c 1
# guest: -k 6.12 -i -c 1
. selftests/tap.sh
. selftests/tool/support/stat.sh

# A task that is moved while it runs has up to a tick booked to the wrong side in cpu.stat.
# On Linux 5.10, cpu.stat also has up to 8 ms less for each burst than stock perf counts.
SLACK=4
[[ $(uname -r) != 5.* ]] || SLACK=12

nested_load_shows_once_in_each()
{
	local deep=a/b/3/4/5/6/7/8/9/10/11/12 name

	cgroup_make "$deep" other
	stat_start -x, -e task-clock --cgroup a,a/b,"$deep",other
	burst "$deep" 30
	stat_stop
	for name in a a/b "$deep"; do
		near "$(field "$name")" "$(used "$deep")" 1 "$SLACK"
	done
	equal "$(field other)" 0.00
	cgroup_remove a other
}

tree_has_own_and_total_shares_of_new_cgroups()
{
	cgroup_make top
	stat_start -x, -e task-clock --cgroup top --tree
	burst top 10
	cgroup_make top/new/leaf
	burst top/new/leaf 20
	stat_stop
	near "$(field top)" "$(used top)" 1 $((2 * SLACK))
	near "$(field top 9)" "$(awk "BEGIN { print $(used top) - $(used top/new) }")" 1 "$SLACK"
	near "$(field top/new/leaf 9)" "$(used top/new)" 1 "$SLACK"
	equal "$(field top/new 9)" 0.00
	cgroup_remove top
}

pattern_takes_new_cgroups_and_no_others()
{
	cgroup_make job1 nojob
	stat_start -x, -e task-clock --for-each-cgroup '^job[0-9]+$'
	cgroup_make job22/inner
	burst job22/inner 10
	stat_stop
	equal "$(cut -d, -f4 "$OUT")" $'job1\njob22'
	near "$(field job22)" "$(used job22)" 1 "$SLACK"
	cgroup_remove job1 job22 nojob
}

removed_cgroups_keep_their_figures()
{
	local gone

	cgroup_make a/b stays
	stat_start -j -e task-clock --cgroup a,a/b,stays
	burst a/b 20
	gone=$(used a/b)
	rmdir "$CG/a/b"
	burst stays 10
	stat_stop
	mapfile -t values < <(jq -r '."counter-value", .removed' "$OUT")
	near "${values[0]}" "$gone" 1 "$SLACK"
	near "${values[2]}" "$gone" 1 "$SLACK"
	near "${values[4]}" "$(used stays)" 1 "$SLACK"
	equal "${values[1]} ${values[3]} ${values[5]}" 'null true null'
	cgroup_remove a stays
}

same_name_again_is_another_cgroup()
{
	local first

	cgroup_make a/b
	stat_start -j -e task-clock --cgroup a --tree
	burst a/b 20
	first=$(used a/b)
	rmdir "$CG/a/b"
	cgroup_make a/b
	burst a/b 10
	stat_stop
	near "$(jq -r 'select(.cgroup == "a/b" and .removed)."counter-value"' "$OUT")" \
		"$first" 1 "$SLACK"
	near "$(jq -r 'select(.cgroup == "a/b" and (.removed | not))."counter-value"' "$OUT")" \
		"$(used a/b)" 1 "$SLACK"
	cgroup_remove a
}

control_counts_only_what_is_enabled()
{
	cgroup_make steered/{off,on}
	stat_start -x, -e task-clock --cgroup steered -D -1
	burst steered/off 10
	control_tell enable
	burst steered/on 20
	control_tell disable
	burst steered/off 10
	stat_stop
	near "$(field steered)" "$(used steered/on)" 1 "$SLACK"
}

# This guest's clock skips ten minutes in the half second that the host may need to read a file.
slow_start_is_waited_for()
{
	cgperf() { sleep 600 && exec cgperf "$@"; }

	cgroup_make late
	stat_start -x, -e task-clock --cgroup late
	burst late 10
	stat_stop
	near "$(field late)" "$(used late)" 1 "$SLACK"
}

check "a load 12 levels down shows once in each cgroup above" nested_load_shows_once_in_each
check "--tree has own and total shares, of new cgroups too" \
	tree_has_own_and_total_shares_of_new_cgroups
check "--for-each-cgroup takes new matches and nothing else" pattern_takes_new_cgroups_and_no_others
check "a removed cgroup keeps its figures, and so does its parent" \
	removed_cgroups_keep_their_figures
check "a name that is used again is another cgroup" same_name_again_is_another_cgroup
check "--control counts only between enable and disable" control_counts_only_what_is_enabled
check "a run that is slow to start is waited for" slow_start_is_waited_for
finish
