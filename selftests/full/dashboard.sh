#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A real Prometheus scrapes a troubled machine, answers the queries of the dashboard and the docs,
# and raises the alerts. Their minutes are shortened to seconds.
# guest: -k 6.12 -c 3
# timeout: 900

. selftests/tap.sh
. selftests/tool/support/exporter.sh
. selftests/tool/support/stalling.sh

PATH=$PROMETHEUS/root/usr/bin:$PATH
POD_UID=12345678-9abc-def0-1234-56789abcdef0
POD=kubepods/pod$POD_UID/$(printf 'c0d1%060d' 0)
WINDOW=30s

# ask EXPRESSION: the series of the answer, as JSON
ask()
{
	curl -sf --data-urlencode "query=$1" 127.0.0.1:9090/api/v1/query | jq -c '.data.result[]'
}

has_data()
{
	[[ $(ask "$1") =~ ,\"-?[0-9] ]]
}

# spin CGROUP CPU
spin()
{
	cgroup_make "$1"
	cgroup_start "$1" taskset -c "$2" "$LOAD/steps" spin=900000
	disown
}

# On CPU 1, 40 jobs crowd the container "web" and a pod. CPU 2 has only a cgroup with a quota.
start_trouble()
{
	local job

	mount -t tmpfs none /var/log
	mkdir -p "/var/log/pods/shop_cart_$POD_UID"
	cgroup_make lxc.payload.web/limited
	echo +cpu >"$CG/lxc.payload.web/cgroup.subtree_control"
	echo '20000 100000' >"$CG/lxc.payload.web/limited/cpu.max"
	spin lxc.payload.web/limited 2
	spin lxc.payload.web/app 1
	spin "$POD" 1
	for job in {1..40}; do
		spin "batch.slice/job$job.scope" 1
	done
}

# The guest has no PMU, so software events go by the names of hardware ones.
start_monitoring()
{
	export_start --histogram -e 'page-faults/name=instructions/,cpu-clock/name=cycles/'
	sed "s/\[5m]/[$WINDOW]/; s/for: 10m/for: 15s/" Documentation/prometheus/rules.yml \
		>"$TMP/rules.yml"
	cat >"$TMP/prometheus.yml" <<-END
	global: { scrape_interval: 5s, evaluation_interval: 5s }
	rule_files: [ rules.yml ]
	scrape_configs: [ { job_name: cgperf, static_configs: [ targets: [ "127.0.0.1:$port" ] ] } ]
	END
	prometheus --config.file "$TMP/prometheus.yml" --storage.tsdb.path "$TMP/data" \
		--web.listen-address 127.0.0.1:9090 --log.level warn &
}

# firing ALERT LABELS
firing()
{
	has_data "ALERTS{alertname=\"$1\",alertstate=\"firing\",$2}"
}

the_hog_is_named()
{
	WAIT_SECONDS=300 wait_for firing NoisyNeighbor 'name="web",neighbor="/batch.slice"' ||
		fail "$(ask 'rate(cgperf_neighbor_wait_seconds_total{name="web"}[30s])')"
	wait_for firing NoisyNeighbor 'pod="cart",neighbor="/batch.slice"'
}

a_quota_is_no_neighbor()
{
	local limited='id="/lxc.payload.web/limited"'

	wait_for firing CgroupThrottled "$limited"
	equal "$(ask "last_over_time(ALERTS{alertname=\"NoisyNeighbor\",$limited}[1h])")" ''
	equal "$(ask "ALERTS{alertname=\"CgroupThrottled\",${limited/=/!=}}")" ''
}

rate_shows_the_quota()
{
	near "$(ask "rate(cgperf_cpu_seconds_total{id=\"/lxc.payload.web/limited\"}[$WINDOW])" |
		jq -r '.value[1]')" 0.2 25
}

real_stalls_are_told()
{
	cgroup_make system.slice/{cache,db}.service
	echo '+memory +io' >"$CG/system.slice/cgroup.subtree_control"
	has_disk
	stall_on_memory system.slice/cache.service
	stall_on_io system.slice/db.service
	wait_for firing CgroupMemoryStalled 'id="/system.slice/cache.service"'
	wait_for firing CgroupIoStalled 'id="/system.slice/db.service"'
}

# all_have_data LEAST: there are that many queries on standard input, or more
all_have_data()
{
	local query count=0

	while read -r query; do
		has_data "$query" || fail "no data for: $query"
		((++count))
	done
	holds "$count" '>=' "$1"
}

dashboard_has_data()
{
	jq -r '.panels[].targets[]?.expr' Documentation/prometheus/dashboard.json |
		sed -E "s/[$](instance|cgroup)/.*/g; s/[$]__rate_interval/$WINDOW/g" | all_have_data 12
}

docs_have_data()
{
	sed -n '/^Queries/,/^Dashboard/s/^   //p' Documentation/prometheus.rst | all_have_data 10
}

cgroup_make system.slice/prometheus.service
echo $$ >"$CG/system.slice/prometheus.service/cgroup.procs"
taskset -pc 0 $$ >/dev/null
start_monitoring
start_trouble
check "NoisyNeighbor names a hog of 40 jobs" the_hog_is_named
check "a throttled cgroup raises CgroupThrottled instead" a_quota_is_no_neighbor
check "rate() shows what its quota allows" rate_shows_the_quota
check "stalls on memory and on a disk raise their alerts" real_stalls_are_told
check "every query of the dashboard has data" dashboard_has_data
check "so has every query of the docs" docs_have_data
finish
