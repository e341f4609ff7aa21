#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317
#
# Incidents among systemd's services, and cgperf's own units.
#
# guest: -k 6.12 -s -c 3
# timeout: 1800
. selftests/tap.sh
. selftests/full/support/managed.sh

CURE='systemctl set-property'

launch()
{
	printf '[Service]\nExecStart=%s cpus=2 name=%s %s\nStandardOutput=append:%s\n' \
		"$LOAD/worker" "$1" "${*:2}" "$METERS/$1" >"/etc/systemd/system/$1.service"
	[[ $1 != hog ]] || echo CPUWeight=2000 >>"/etc/systemd/system/$1.service"
	systemctl start "$1"
}

remove()	{ systemctl stop "$@"; }
limit()		{ systemctl set-property "$1" "CPUQuota=$2%"; }
address_of()	{ echo 127.0.0.1; }
name_of()	{ echo "$1.service"; }
ask()		{ cgperf "$@"; }

scrape()
{
	curl -sf --noproxy '*' --max-time 10 -o "$TMP/page" 127.0.0.1:9747/metrics
}

status_of()
{
	cat "/proc/$(systemctl show -P MainPID "$1")/$2"
}

units_start()
{
	install_units
	keep_off_load_cpu vm.service
	systemctl start cgperf-{log,export}
	wait_for scrape
	equal "$(status_of cgperf-log oom_score_adj) $(status_of cgperf-export oom_score_adj)" \
		'-900 -900'
	equal "$(cat "$CG"/cgperf-{log,export}.service/memory.min | uniq)" $((32 << 20))
}

# Twelve threads for three CPUs, with the highest weight that there is.
units_outlast_an_overload()
{
	local since

	trap 'systemctl stop crowd' EXIT
	systemd-run -u crowd -p CPUWeight=10000 -p StandardOutput=null --slice crowd \
		"$LOAD/worker" threads=12 cpu=2000
	since=$EPOCHSECONDS
	for _ in {1..6}; do
		scrape
		sleep 5
	done
	has_no_gap "$since"
}

# with_options UNIT OPTIONS
with_options()
{
	echo "OPTIONS=$2" >"/etc/default/$1"
	systemctl daemon-reload
	systemctl restart "$1"
}

# can_write UNIT FOLDER
can_write()
{
	nsenter --target "$(systemctl show -P MainPID "$1")" --mount test -w "$2"
}

textfile_goes_where_it_is_told()
{
	local folder=/var/lib/prometheus/node-exporter

	install -d -o nobody "$folder"
	with_options cgperf-export "--textfile $folder/cgperf.prom"
	wait_for test -e "$folder/cgperf.prom"
	matches "$(setpriv --reuid=nobody cat "$folder/cgperf.prom")" 'cgperf_module_up 1'
	can_write cgperf-export "$folder"
	if can_write cgperf-export /var/lib; then fail "it can write elsewhere too"; fi
}

history_goes_where_it_is_told()
{
	mkdir -p /srv/figures
	with_options cgperf-log '"-I 1s --history=/srv/figures/node.db"'
	wait_for cgperf stat --history /srv/figures/node.db -a -e task-clock
	if can_write cgperf-log /srv; then fail "it can write elsewhere too"; fi
}

check "cgperf's units start, protected from a lack of memory" units_start
check_incidents service
check "overloaded fourfold, the exporter answers and the history has no gap" units_outlast_an_overload
check "the exporter's unit can write a textfile" textfile_goes_where_it_is_told
check "the logger's unit can keep its history elsewhere" history_goes_where_it_is_told
systemctl stop cgperf-{log,export}
finish
