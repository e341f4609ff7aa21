#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What cgperf size makes of a made-up history, in which web uses 0.2 to 0.3 CPUs of four.

. selftests/tap.sh
. selftests/host/support/history.sh

size()
{
	cgperf size --history "$DB" "$@"
}

# answer FILTER [OPTION...]: about web, on one line
answer()
{
	size web -j "${@:2}" 2>/dev/null | jq -r "[$1] | map(tostring) | join(\", \")"
}

# advises 'NAME=NUMBER...' 'CPU_MAX, AT_LEAST, COMMAND'
advises()
{
	fresh
	# shellcheck disable=SC2086
	made_up $1
	equal "$(answer '.cpu_max, .at_least, .command')" "$2"
}

gives_what_was_used()
{
	fresh
	made_up intervals=120
	near "$(answer '.cpus_mean * 600e6')" "$(truth time)" 0.3
	near "$(answer '.cpus_peak * 5e6')" "$(cut -d' ' -f2 "$TRUTH" | sort -n | tail -n 1)" 0.3
	near "$(answer '.cpus_p95 * 5e6')" "$(cut -d' ' -f2 "$TRUTH" | sort -n | sed -n 114p)" 0.3
}

# Behind the hog, web waits for another 0.6 to 0.7 CPUs.
request_is_what_was_wanted()
{
	fresh
	made_up intervals=120 hog_from=0 hog_to=5
	holds "$(answer .cpus_wanted)" '<' 0.31
	fresh
	made_up intervals=120 hog_from=0 hog_to=30
	holds "$(answer .cpus_wanted)" '>' 0.8
	holds "$(answer .cpus_p95)" '<' 0.31
	matches "$(answer .kubernetes_request)" '^[89][0-9]0m$'
}

crowding_lowers_no_limit()
{
	fresh
	made_up intervals=120 hog_from=0 hog_to=30 limit=4000 burst=400
	holds "$(answer '.cpu_max | split(" ")[0]')" '>' 80000
}

says_ten_times()
{
	advises 'limit=4000 burst=400' '40000 100000, false, docker update --cpus 0.4 web'
	matches "$(size 2>&1)" 'web: It has 10 times the limit that it needs'
}

# A request must never be above the limit, so the order matters.
resizes_a_pod()
{
	local patch='kubectl -n shop patch pod cart --subresource resize -p [^&]*'

	fresh
	made_up pod=1 limit=4000 burst=400
	equal "$(answer '.current_request, .kubernetes_limit')" '1000m, 400m'
	matches "$(answer .command)" "^$patch\"requests\": .\"cpu\": \"[23].0m[^&]*&& $patch\"limits\": .\"cpu\": \"400m"
	fresh
	made_up pod=1 limit=1000 burst=2000 throttled=1
	matches "$(answer .command)" "^$patch\"limits\": .\"cpu\": \"2\"[^&]*&& $patch\"requests\""
}

container_made_anew_is_one()
{
	fresh
	made_up web=1 limit=500 burst=900 throttled=1
	made_up web=2 limit=500 start=$((T0 + 60))
	equal "$(size -j | jq -r .name)" web
	equal "$(answer '.cgroup[-8:], .cpu_max, .history_msec')" '02.scope, 90000 100000, 120000'
	near "$(answer '.cpus_mean * 120e6')" "$(truth time)" 0.3
}

raised_limit_is_not_raised_again()
{
	fresh
	made_up limit=500 burst=900 throttled=1
	made_up limit=900 start=$((T0 + 60))
	equal "$(answer '.cpu_max, .current_cpu_max, .command')" '90000 100000, 90000 100000, null'
}

reads_the_last_week()
{
	fresh
	made_up limit=4000 burst=3000 seconds=3600 intervals=24 keep=9999999
	made_up limit=4000 burst=400 seconds=3600 intervals=168 keep=9999999 start=$((T0 + 86400))
	equal "$(answer '.kubernetes_limit, .history_msec, .too_little_history')" '400m, 604800000, false'
	equal "$(answer .kubernetes_limit --since "@$T0")" 3000m
	equal "$(answer .kubernetes_limit --until "@$((T0 + 86400))")" 3000m
	equal "$(size 2>&1 >/dev/null)" ''
}

says_what_it_lacks()
{
	fresh
	made_up module=0
	matches "$(size 2>&1 >/dev/null)" 'too little history to be sure: 1min.*module was not always loaded'
	made_up start=$((T0 + 600))
	equal "$(answer .history_msec)" 120000
	refuses 'nothing was counted then' size --since "@$((T0 + 100))" --until "@$((T0 + 500))"
	refuses "no cgroup, unit or container 'wbe'" size wbe
	refuses 'missing.db' cgperf size --history "$TMP/missing.db"
	matches "$(cgperf size --history "$TMP/missing.db" --help)" '^Usage'
}

lists_leaves_that_ran()
{
	fresh
	made_up active=2 idle=3 hog_from=0 hog_to=2
	equal "$(size -j | jq -r .name | sort | xargs)" 'batch/hog many/job-0.service many/job-1.service web'
	equal "$(size system.slice -j | jq -r .name)" web
	equal "$(size many -j | jq -r .name)" many
	made_up fleeting=2 start=$((T0 + 60))
	matches "$(size 2>&1)" 'batch/hog \(gone\).*more cgroups that are gone are left out'
}

reads_version_1()
{
	cp selftests/host/support/history-1.db "$TMP/old.db"
	equal "$(DB=$TMP/old.db answer '.cpus_mean > 0.2, .cpus_peak < 0.31, .cpu_max, .command')" \
		'true, true, null, null'
}

check "the mean, the 95th percentile and the peak are those of the intervals" gives_what_was_used
check "the request includes waits behind others, but not rare ones" request_is_what_was_wanted
check "so is the limit of one that neighbours kept from its bursts" crowding_lowers_no_limit
check "a throttled burst gets its limit" \
	advises 'limit=500 burst=900 throttled=1' '90000 100000, false, docker update --cpus 0.9 web'
check "a demand that throttling hid is a lower bound" \
	advises 'limit=500 hidden=1100 throttled=1' '110000 100000, true, docker update --cpus 1.1 web'
check "so is one that the survey missed" \
	advises 'limit=800 burst=400 throttled=1' '100000 100000, true, docker update --cpus 1 web'
check "a limit is not above the CPUs" \
	advises 'limit=500 burst=9000 throttled=1' '400000 100000, false, docker update --cpus 4 web'
check "nor below the busiest interval" \
	advises 'limit=4000 burst=100 intervals=200' '33000 100000, false, docker update --cpus 0.33 web'
check "none is lowered without a measured burst" advises 'limit=4000' 'null, false, null'
check "one that fits is left alone" advises 'limit=1000 burst=700' '70000 100000, false, null'
check "one that is ten times too high is called so" says_ten_times
check "a pod is resized with kubectl" resizes_a_pod
check "a container that was made anew is one" container_made_anew_is_one
check "a limit that was raised since is not raised again" raised_limit_is_not_raised_again
check "the range is the last week of the history" reads_the_last_week
check "it says what it lacks" says_what_it_lacks
check "cgroups without a manager are sized if they ran" lists_leaves_that_ran
check "a history of version 1 gives what was used" reads_version_1
finish
