#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Debian's Prometheus checks and scrapes the exporter, on the guest's loopback.
# guest: -k 6.12 -c 4

. selftests/tap.sh
. selftests/tool/support/exporter.sh

PATH=$PROMETHEUS/root/usr/bin:$PATH

promtool_is_content()
{
	local names=('a\x2db.slice' 'a b' 'a"b' é $'a\eb' $'a\x80' 'a\x80' lxc.payload.web) name

	cgroup_make "${names[@]}"
	export_start --per-cpu --histogram -e page-faults,cpu-clock,cycles
	for name in "${names[@]}"; do
		cgroup_run "$name" "$LOAD/steps" naps=1
	done
	scrape
	matches "$page" 'id="/lxc.payload.web",name="web",cpu="[0-3]"'
	matches "$page" 'id="/a\\"b"'
	equal "$(grep -v '^#' <<<"$page" | sed 's/ [^ ]*$//' | sort | uniq -d)" ''
	equal "$(promtool check metrics <<<"$page" 2>&1)" ''
}

# query EXPRESSION: prints its one value, or fails
query()
{
	local answer

	answer=$(curl -s --data-urlencode "query=$1" 127.0.0.1:9090/api/v1/query) &&
		[[ $answer =~ ,\"([0-9.]+)\"\] ]] && echo "${BASH_REMATCH[1]}"
}

# A load that a quota holds at a quarter of a CPU.
rate_shows_the_load()
{
	local metric='cgperf_cpu_seconds_total{id="/load"}'

	export_start
	cat >"$TMP/prometheus.yml" <<-END
	global: { scrape_interval: 1s }
	rule_files: [ $PWD/Documentation/prometheus/rules.yml ]
	scrape_configs: [ { job_name: cgperf, static_configs: [ targets: [ "127.0.0.1:$port" ] ] } ]
	END
	echo +cpu >"$CG/cgroup.subtree_control"
	cgroup_make load
	echo '25000 100000' >"$CG/load/cpu.max"
	prometheus --config.file "$TMP/prometheus.yml" --storage.tsdb.path "$TMP/data" \
		--web.listen-address 127.0.0.1:9090 --log.level warn &
	wait_for query 'cgperf_module_up == 1'
	cgroup_start load "$LOAD/steps" spin=60000
	wait_for query "count_over_time(${metric}[1m]) >= 8"
	near "$(query "rate(${metric}[7s])")" 0.25 25
}

# Six seconds of waiting a minute is the threshold; waiting for oneself is no neighbour's fault.
only_a_noisy_neighbor_alerts()
{
	local metric=cgperf_neighbor_wait_seconds_total

	cat >"$TMP/alerts.yml" <<-END
	rule_files: [ $PWD/Documentation/prometheus/rules.yml ]
	tests: [ { interval: 1m,
	  input_series: [
	    { series: '$metric{id="/web",neighbor="/hog"}', values: 0+30x20 },
	    { series: '$metric{id="/web",neighbor="/quiet"}', values: 0+3x20 },
	    { series: '$metric{id="/hog",neighbor="self"}', values: 0+30x20 } ],
	  alert_rule_test: [ { eval_time: 20m, alertname: NoisyNeighbor, exp_alerts: [ {
	    exp_labels: { id: /web, neighbor: /hog, severity: warning },
	    exp_annotations: { summary: /web waits 500ms each second behind /hog } } ] } ] } ]
	END
	promtool test rules "$TMP/alerts.yml"
}

check "promtool finds nothing wrong, whatever cgroups are called" promtool_is_content
check "Prometheus loads the rules, and rate() shows a known load" rate_shows_the_load
check "the alert fires for a noisy neighbour, and no other" only_a_noisy_neighbor_alerts
finish
