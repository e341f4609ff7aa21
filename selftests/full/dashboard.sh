#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# timeout: 1200
#
# A guest stages troubles and saves scrapes of two exporters, one of them with --per-cpu. On the
# host, the real Prometheus in $PROMETHEUS then answers the queries of the dashboard and the docs,
# and raises the alerts. KEEP_SCRAPES names a folder that gets a copy of the scrapes.

. selftests/tap.sh

POD_UID=12345678-9abc-def0-1234-56789abcdef
SCRAPES=12

# container NUMBER POD: names a container "app" as the kubelet does, and sets $path to its cgroup
container()
{
	local id

	printf -v id 'c0d%d%060d' "$1" 0
	path=kubepods/burstable/pod$POD_UID$1/$id
	mkdir -p /var/log/containers "/var/log/pods/shop_$2_$POD_UID$1"
	: >"/var/log/containers/$2_shop_app-$id.log"
	cgroup_make "$path"
	printf '+cpu +memory +io' |
		tee "$CG"/{kubepods{,/burstable},"${path%/*}"}/cgroup.subtree_control
}

# work CGROUP CPU STEP...: returns once the worker listens, or has done a round
work()
{
	local output=$TMP/${1//\//-}

	cgroup_make "$1"
	"$LOAD/worker" "cpus=$2" "cgroup=$CG/$1" "${@:3}" >"$output" &
	disown
	wait_for test -s "$output"
}

limit()
{
	cgroup_make "$1"
	echo '10000 100000' >"$CG/$1/cpu.max"
}

# CPU 1 is crowded. CPU 2 has only cgroups that are throttled or mostly asleep.
start_trouble()
{
	local job path

	mount -t tmpfs none /var/log
	container 1 db
	limit "$path"
	work "$path" 2 serve=127.0.0.1:7001 cpu=10000
	container 2 cart
	work "$path" 2 ask=127.0.0.1:7001
	work events 2 serve=127.0.0.1:7002 sleep=2000000
	work poller 2 ask=127.0.0.1:7002
	work healthy 2 serve=127.0.0.1:7003 sleep=50000
	work content 2 ask=127.0.0.1:7003
	work paused 2 serve=127.0.0.1:7004 sleep=50000
	work caller 2 ask=127.0.0.1:7004
	echo 1 >"$CG/paused/cgroup.freeze"
	limit holder
	work holder 2 "flock=$TMP/lock" cpu=20000 unlock sleep=5000
	work locker 2 "flock=$TMP/lock" unlock sleep=20000
	container 3 cache
	stall_on_memory "$path"
	container 4 files
	has_disk
	stall_on_io "$path"
	work lxc.payload.web 1 cpu=1000
	container 5 hog
	work "$path" 1 threads=10 cpu=1000
	for job in {1..40}; do
		work "batch.slice/job$job.scope" 1 cpu=1000
	done
}

# The guest has no PMU, so software events go by the names of hardware ones.
save_scrapes()
{
	local options=(--histogram -e 'page-faults/name=instructions/,cpu-clock/name=cycles/')
	local plain i

	taskset -pc 0 $$ >/dev/null
	export_start "${options[@]}"
	plain=$url
	export_start "${options[@]}" --per-cpu
	cgroup_make system.slice/scraper.service
	echo 0 >"$CG/system.slice/scraper.service/cgroup.procs"
	start_trouble >/dev/null
	mkdir "$1"/{plain,per-cpu}
	for ((i = 0; i < SCRAPES; i++)); do
		curl -sf --compressed -o "$1/plain/$EPOCHSECONDS.prom" "$plain"
		curl -sf --compressed -o "$1/per-cpu/$EPOCHSECONDS.prom" "$url"
		sleep 4
	done
	cgroup_remove kubepods batch.slice lxc.payload.web
}

if in_guest; then
	set -e
	module_load
	. selftests/tool/support/exporter.sh
	. selftests/tool/support/stalling.sh
	save_scrapes "$1"
	exit
fi

O=$BUILD
. scripts/build.sh
. selftests/full/support/queries.sh

run_guest()
{
	mkdir "$TMP/scrapes"
	select_kernel -k 6.12
	build
	run_on "-k 6.12 -c 3 -w $TMP/scrapes" bash selftests/full/dashboard.sh "$TMP/scrapes"
	[[ -z ${KEEP_SCRAPES-} ]] || cp -r "$TMP/scrapes/." "$KEEP_SCRAPES"
}

alerts_name_all_three()
{
	local alerts line

	alerts=$(alert_summaries)
	for line in 'NoisyNeighbor: web waits [^:]* behind /batch.slice' \
		'NoisyNeighbor: web waits [^:]* behind shop/hog/app' \
		'CgroupThrottled: shop/db/app [^:]* its own cpu.max' \
		'DependencyHeldBack: shop/cart/app [^:]* from shop/db/app, [^:]* by cpu.max' \
		'LockHolderHeldBack: /locker [^:]* of /holder, [^:]* by cpu.max' \
		'DependencyStopped: /caller gets no answer from /paused' \
		'CgroupMemoryStalled: shop/cache/app ' 'CgroupIoStalled: shop/files/app '; do
		matches "$alerts" "$line"
	done
	equal "$(grep -c Stalled: <<<"$alerts")" 2
	equal "$(grep -c '^Dependency' <<<"$alerts")" 2
	lacks "$alerts" 'kubepods|: /poller|: /content|NoisyNeighbor: shop/db'
}

first_table_names_all_three()
{
	local rows row

	rows=$(ask "$(dashboard_queries 'Who is held back, and by what' |
		      sed 's/^topk(20/topk(500/')" |
		jq -r '.metric | "\(.victim), \(.cause), \(.culprit)."')
	for row in 'web, CPU taken, shop/hog/app' 'shop/db/app, cpu.max, shop/db/app' \
		'shop/cache/app, memory, null' 'shop/files/app, disk, null' \
		'/locker, lock, /holder' '/paused, frozen or stopped, null'; do
		matches "$rows" "${row}[.]"
	done
	lacks "$rows" kubepods
}

# A scrape is dated by the second of its start, and this crowded guest can answer seconds later: a
# large error in a window of 30 s. selftests/tool/export.sh holds the series itself to cpu.stat.
rate_shows_the_quota()
{
	near "$(ask "sum(rate(cgperf_cpu_seconds_total{pod=\"db\"}[$WINDOW]))" |
		jq -r '.value[1]')" 0.1 25
}

# all_have_data COMMAND LEAST: it prints that many queries, or more
all_have_data()
{
	local query count=0

	while read -r query; do
		[[ $(ask "$query") =~ ,\"-?[0-9] ]] || fail "no data for: $query"
		((++count))
	done < <("$1")
	holds "$count" '>=' "$2"
}

check "a troubled guest is scraped" run_guest
for kind in plain per-cpu; do
	check "$kind: Prometheus loads the scrapes" replay_scrapes "$TMP/scrapes/$kind"
	check "$kind: alerts name victim, cause and culprit" alerts_name_all_three
	check "$kind: so does the dashboard's first table" first_table_names_all_three
	check "$kind: rate() shows what a quota allows" rate_shows_the_quota
	check "$kind: every query of the dashboard has data" all_have_data dashboard_queries 24
	check "$kind: so has every query of the docs" all_have_data docs_queries 13
done
finish
