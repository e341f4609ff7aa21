#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# promtool feeds made-up series to the alerts.

. selftests/tap.sh

# fires_only ALERT LABELS SUMMARY SERIES=GROWTH...: each series grows by so much a minute
fires_only()
{
	local series input=''

	for series in "${@:4}"; do
		input+="{ series: 'cgperf_${series%=*}', values: 0+${series##*=}x20 }, "
	done
	cat >"$TMP/test.yml" <<-END
	rule_files: [ $PWD/Documentation/prometheus/rules.yml ]
	tests: [ { interval: 1m, input_series: [ $input ],
	  alert_rule_test: [ { eval_time: 20m, alertname: $1, exp_alerts: [ {
	    exp_labels: { $2, severity: warning }, exp_annotations: { summary: "$3" } } ] } ] } ]
	END
	"$PROMETHEUS/root/usr/bin/promtool" test rules "$TMP/test.yml"
}

# names_the_stalled_unit ALERT KIND WORD
names_the_stalled_unit()
{
	local metric=subtree_$2_stall_seconds_total

	fires_only "$1" 'id: /a.slice/db' "/a.slice/db waits for $3 50% of the time" \
		"$metric"'{id="'{/,/a.slice,/a.slice/db}'"}=30' "$metric"'{id="/a.slice/web"}=3'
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
	"$PROMETHEUS/root/usr/bin/promtool" test rules "$TMP/alerts.yml"
}

check "the alert fires for a noisy neighbour, and no other" only_a_noisy_neighbor_alerts
check "a memory stall is told of its unit alone" \
	names_the_stalled_unit CgroupMemoryStalled memory memory
check "so is an I/O stall" names_the_stalled_unit CgroupIoStalled io I/O
check "lasting degradation is told" fires_only CgperfDegraded 'instance: a' \
	'The figures of a are not exact; run cgperf doctor there' \
	'degradations_total{instance="a"}=1' 'degradations_total{instance="b"}=0'
finish
