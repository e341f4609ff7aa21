#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Blame as stat, top and export show it, for neighbours that are many, small or gone, and for
# quotas. Each load has one possible culprit; the victim's schedstat says when enough has passed.
# guest: -k 6.12 -c 4
# timeout: 900

. selftests/tap.sh
. selftests/tool/support/counting.sh
. selftests/tool/support/exporter.sh

WAIT='wait_seconds_total{id="/web"}'
BEHIND='neighbor_wait_seconds_total{id="/web",neighbor="/batch.slice"}'

calc()
{
	awk "BEGIN { printf \"%.6f\", $1 }"
}

has_waited()
{
	local waited

	read -r _ waited _ <"/proc/$victim/schedstat"
	((waited >= $1))
}

# victim_waits SECONDS: returns when it has waited so much more
victim_waits()
{
	local waited

	read -r _ waited _ <"/proc/$victim/schedstat"
	wait_for has_waited $((waited + $1 * 1000000000))
}

# spin CGROUP CPUS: as $!
spin()
{
	cgroup_make "$1"
	cgroup_start "$1" taskset -c "$2" "$STEPS" spin=900000
	disown
}

# most PART WHOLE: at least nine tenths of it, and no more than all
most()
{
	holds "$1" '>=' "$(calc "0.9 * $2")"
	holds "$1" '<=' "$(calc "$2 + 0.00001")"
}

# stat_for SECONDS ARGUMENT...: the table is in $table, and the records for value()
# The delay leaves out a wait that began before the counting, and so is partly unattributed.
stat_for()
{
	local tabler

	cgperf stat --neighbors -D 1500 -e task-clock -o "$TMP/table" "${@:2}" &
	tabler=$!
	wait_for grep -qs started "$TMP/table"
	count_start --neighbors -D 1500 "${@:2}"
	victim_waits $(($1 + 2))
	count_stop
	kill "$tabler"
	wait "$tabler" || :
	table=$(<"$TMP/table")
	rm "$TMP/table"
}

# top_shows CGROUP REGEX: on a terminal
top_shows()
{
	local status=0

	tmux -S "$TMP/tmux" -f /dev/null new-session -d -x 80 -y 24 "cgperf top -I 3000 --cgroup $1"
	wait_for screen_matches "$2" || status=1
	tmux -S "$TMP/tmux" capture-pane -p
	tmux -S "$TMP/tmux" kill-server
	return "$status"
}

screen_matches()
{
	[[ $(tmux -S "$TMP/tmux" capture-pane -p) =~ $1 ]]
}

stat_names_the_slice()
{
	stat_for "$1" --cgroup web
	matches "$table" 'waited behind.*web .* (100|9[0-9])% batch.slice'$'\n'
	most "$(value neighbor-wait neighbor=/batch.slice)" "$(value wait-time)"
}

# Sets $rate to the slice's blame in each second, between two scrapes.
export_names_the_slice()
{
	local start behind wait

	export_start "${@:2}"
	victim_waits 1
	start=$EPOCHREALTIME
	scrape
	behind=$(series "$BEHIND" 2>/dev/null) || behind=0
	wait=$(series "$WAIT")
	victim_waits "$1"
	scrape
	behind=$(calc "$(series "$BEHIND") - $behind")
	most "$behind" "$(calc "$(series "$WAIT") - $wait")"
	rate=$(calc "$behind / ($EPOCHREALTIME - $start)")
}

# Prometheus's own evaluation of the rules, on the rate that the exporter has just shown.
alert_names_the_slice()
{
	local step

	export_names_the_slice 3 --depth 1
	step=$(calc "60 * $rate")
	cat >"$TMP/alerts.yml" <<-END
	rule_files: [ $PWD/Documentation/prometheus/rules.yml ]
	tests: [ { interval: 1m,
	  input_series: [ { series: 'cgperf_$BEHIND', values: 0+${step}x20 } ],
	  promql_expr_test: [ { eval_time: 20m, exp_samples: [ { labels: '{}', value: 1 } ],
	    expr: 'count(ALERTS{alertstate="firing",neighbor="/batch.slice"})' } ] } ]
	END
	"$PROMETHEUS/root/usr/bin/promtool" test rules "$TMP/alerts.yml"
}

# Each series of one scrape must be no lower in the next, and the slice ends up with the wait.
frequent_scrapes_lose_nothing()
{
	local i

	export_start
	for i in 1 2 3 4 5 6; do
		victim_waits 1
		scrape
		grep '^cgperf_.*wait_seconds_total{id="/web"' <<<"$page" >>"$TMP/pages"
	done
	awk '$2 < last[$1] { print "fell:", $0; bad = 1 } { last[$1] = $2 } END { exit bad }' \
		"$TMP/pages"
	# Only half: a job that a scrape finds alive has a series of its own.
	holds "$(series "$BEHIND")" '>' "$(calc "$(series "$WAIT") / 2")"
}

# One job at a time, each in a scope that lives for a second.
run_jobs()
{
	local i

	for ((i = 0; ; i++)); do
		spin "batch.slice/run-$i.scope" 1
		sleep 1
		cgroup_remove "batch.slice/run-$i.scope"
	done
}

crowd_is_attributed()
{
	local wait

	stat_for 5 --cgroup web
	wait=$(value wait-time)
	holds "$(value unattributed-wait)" '<=' "$(calc "$wait / 20")"
	# Every nanosecond stands in exactly one record.
	near "$(awk -F '"' '/"(neighbor|quota|unattributed)-wait"/ { sum += $4 } END { print sum }' \
		"$TMP/counts")" "$wait" 0.01
}

stat_names_the_limit()
{
	stat_for 3 --cgroup pod/b
	matches "$table" 'pod/b .*% cpu.max of pod'$'\n'
	most "$(value quota-wait neighbor=/pod)" "$(value throttled-time)"
	most "$(value throttled-time)" "$(value wait-time)"
}

export_names_the_limit()
{
	export_start
	victim_waits 2
	scrape
	most "$(series 'quota_wait_seconds_total{id="/pod/b",quota="/pod"}')" \
		"$(series 'throttled_seconds_total{id="/pod/b"}')"
}

spin web 1
victim=$!
for i in {1..40}; do
	spin "batch.slice/job$i" 1
done
check "40 small jobs: stat names their slice" stat_names_the_slice 5
# From 80%: the blame of one frame rests on few samples, and top itself takes a share.
check "so does top" top_shows web 'waited for batch.slice (100|[89][0-9])%'
check "so does the exporter" export_names_the_slice 5
check "with --depth 1 too, and the alert fires" alert_names_the_slice
cgroup_remove batch.slice

run_jobs &
check "short jobs, one at a time: stat names their slice" stat_names_the_slice 7
check "the exporter's counters never fall, and the slice gets them" frequent_scrapes_lose_nothing
kill $!
wait $!
cgroup_remove batch.slice web

spin web 1-3
victim=$!
for i in {1..49}; do
	spin "crowd/$i" 1-3
done
check "50 spinners on 3 CPUs: 95% of the wait is attributed" crowd_is_attributed
cgroup_remove crowd web

echo +cpu >"$CG/cgroup.subtree_control"
cgroup_make pod
echo '20000 100000' >"$CG/pod/cpu.max"
spin pod/a 1
spin pod/b 2
victim=$!
check "a shared quota: stat names the cgroup that sets it" stat_names_the_limit
check "so does top" top_shows pod/b 'waited for cpu.max of pod [0-9]+%'
check "so does the exporter" export_names_the_limit
finish
