#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The promtool in $PROMETHEUS feeds made-up series to the alerts.

. selftests/tap.sh
. selftests/full/support/queries.sh

POD=/kubepods/burstable/pod1
WEB='id="/kubepods/pod2/c",title="shop/web/app"'
DB="id=\"$POD/c\",title=\"shop/db/pg\""
ADVICE='; cgperf why on a looks for the culprit'

# other LABEL: the labels of $DB as the other side of a relation
other()
{
	echo "$1=\"$POD/c\",$1_title=\"shop/db/pg\""
}

# grows METRIC LABELS RATE: adds a series of the machine "a" that grows by so much each second
grows()
{
	series+="{ series: 'cgperf_$1_total{instance=\"a\",$2}',"
	series+=" values: 0+$(awk "BEGIN { print 60 * $3 }")x20 }, "
}

# fire LINE...: these alerts fire for the series so far, and no others
fire()
{
	local alerts

	alerts=$(firing_alerts "$RULES" 1m 20m <<<"$series")
	equal "$alerts" "$(printf '%s\n' "$@")"
}

neighbors()
{
	local start='NoisyNeighbor: shop/web/app waits 500ms each second for a CPU, behind' labels

	for labels in "$(other neighbor)" neighbor=\"{/,/batch.slice,self,unknown}\"; do
		grows neighbor_wait_seconds "$WEB,$labels" 0.5
	done
	grows neighbor_wait_seconds "$WEB,neighbor=\"/quiet\"" 0.05
	fire "$start /batch.slice" "$start cgroups that the exporter cannot name" \
		"$start shop/db/pg" "$start the kernel's threads or other tasks of the root cgroup"
}

quotas()
{
	local loss='is throttled 500ms each second by' labels

	for labels in "$WEB" "$DB" 'id="/no-module"'; do
		grows throttled_seconds "$labels" 0.5
	done
	grows quota_wait_seconds "$WEB,quota=\"/kubepods/pod2\",quota_title=\"shop/web\"" 0.5
	grows quota_wait_seconds "$DB,$(other quota)" 0.5
	fire "CgroupThrottled: /no-module $loss a cpu.max" \
		"CgroupThrottled: shop/db/pg $loss its own cpu.max" \
		"CgroupThrottled: shop/web/app $loss the cpu.max of shop/web"
}

# pressure ALERT KIND WORD: these series need no module. /own has stalled tasks beside its child.
pressure()
{
	local metric=subtree_$2_stall_seconds end="waits for $3 50% of the time$ADVICE" labels

	for labels in id=\"{/,/a.slice{,/db},/own,/kubepods{,/burstable},$POD}\" "$DB"; do
		grows "$metric" "$labels" 0.5
	done
	for labels in id=\"{/a.slice/web,/own/child,$POD/pause}\"; do
		grows "$metric" "$labels" 0.05
	done
	fire "$1: /a.slice/db $end" "$1: /own $end" "$1: shop/db/pg $end"
}

disks()
{
	local labels

	for labels in "$WEB" "$DB" 'id="/"'; do
		grows disk_wait_seconds "$labels" 0.75
		grows cpu_seconds "$labels" 0.1
	done
	grows subtree_io_stall_seconds "$DB" 0.75
	fire "CgroupDiskBlocked: shop/web/app is blocked on a disk 750ms each second$ADVICE" \
		"CgroupIoStalled: shop/db/pg waits for I/O 75% of the time$ADVICE"
}

# interrupted LABELS CPU ALL OWN
interrupted()
{
	grows cpu_seconds "$1" "$2"
	grows irq_seconds "$1" "$3"
	grows own_irq_seconds "$1" "$4"
}

interrupts()
{
	local loss='loses 750ms each second to interrupts'

	interrupted "$WEB" 1 0.75 0
	grows sender_irq_seconds "$WEB,$(other sender)" 0.75
	interrupted 'id="/device"' 1 0.75 0
	interrupted 'id="/sender"' 1 0.75 0.7
	interrupted 'id="/large"' 16 0.75 0
	fire "CgroupInterrupted: /device $loss" \
		"CgroupInterrupted: shop/web/app $loss for the packets of shop/db/pg"
}

steal()
{
	grows cpu_seconds "$WEB,cpu=\"0\"" 0.5
	grows cpu_seconds "$WEB,cpu=\"1\"" 0.5
	grows steal_seconds "$WEB" 0.25
	grows cpu_seconds "$DB" 16
	grows steal_seconds "$DB" 0.25
	fire 'CgroupCpuStolen: shop/web/app loses 250ms each second to the hypervisor of a'
}

# waits LABELS TIME COUNT: in the metrics that the caller has set
waits()
{
	grows "$time" "$1" "$2"
	grows "$count" "$1" "$3"
}

# dependency ALERT WORDS LABEL TIME_METRIC COUNT_METRIC: only $WEB suffers from a server
dependency()
{
	local time=$4 count=$5 server

	grows cpu_seconds "$DB" 0.1
	grows memory_wait_seconds "$DB" 0.8
	grows disk_wait_seconds "$DB" 0.15
	waits "$WEB,$(other "$3")" 0.75 10
	waits "id=\"/long-poll\",$(other "$3")" 1 0.05
	waits "id=\"/endless\",$(other "$3")" 1 0
	waits "id=\"/fast\",$(other "$3")" 0.75 1000
	waits "id=\"/rare\",$(other "$3")" 0.05 1
	grows cpu_seconds 'id="/healthy"' 0.9
	grows cpu_seconds 'id="/large"' 16
	grows memory_wait_seconds 'id="/large"' 0.8
	grows cpu_seconds 'id="/slightly"' 0.1
	grows memory_wait_seconds 'id="/slightly"' 0.15
	for server in /healthy /large /slightly 10.0.0.7:5432 self; do
		waits "$WEB,$3=\"$server\"" 0.75 10
	done
	fire "$1: shop/web/app waits 750ms each second for $2 shop/db/pg, which is held back by memory"
}

stopped_server()
{
	local end='which is frozen or stopped' labels

	grows cpu_seconds "$DB" 0
	grows stopped_seconds "$DB" 1
	grows cpu_seconds 'id="/idle"' 0
	grows cpu_seconds 'id="/debugged"' 0.01
	grows stopped_seconds 'id="/debugged"' 1
	for labels in "$(other peer)" peer=\"{/idle,/debugged}\"; do
		grows peer_unanswered_seconds "$WEB,$labels" 1
	done
	fire "DependencyStopped: shop/web/app gets no answer from shop/db/pg, $end"
}

# While both series are in the window, a join must not fail on them.
renamed_server()
{
	local time=peer_reply_wait_seconds count=peer_replies labels

	for labels in "$DB" "id=\"$POD/c\",title=\"shop/db/c0d1\""; do
		grows cpu_seconds "$labels" 0.05
		grows throttled_seconds "$labels" 0.09
		grows subtree_io_stall_seconds "$labels" 0.01
	done
	waits "$WEB,$(other peer)" 0.3 10
	matches "$(firing_alerts "$RULES" 1m 20m <<<"$series")" \
		'^DependencyHeldBack: shop/web/app [^:]* held back by cpu.max$'
}

health()
{
	grows degradations '' 0.1
	series+="{ series: 'cgperf_module_up{instance=\"a\"}', values: 1x20 }, "
	series+="{ series: 'cgperf_module_up{instance=\"b\"}', values: 0x20 }, "
	fire 'CgperfDegraded: The figures of a are not exact; run cgperf doctor there' \
		'CgperfModuleDown: The cgperf module is not loaded on b'
}

check "a noisy neighbour is named, and no other" neighbors
check "a quota's owner is named where it is known" quotas
check "a memory stall is told of its victim alone" pressure CgroupMemoryStalled memory memory
check "so is an I/O stall" pressure CgroupIoStalled io I/O
check "a wait for a disk is told once" disks
check "interrupts are told, but not for a cgroup's own packets" interrupts
check "steal is told where it is a large share" steal
check "a server is blamed only if it is held back" dependency DependencyHeldBack 'replies from' \
	peer peer_reply_wait_seconds peer_replies
check "so is a lock's holder" dependency LockHolderHeldBack 'locks of' \
	holder holder_lock_wait_seconds holder_lock_waits
check "an open request is told only if its server is stopped" stopped_server
check "a changed title breaks no rule" renamed_server
check "lasting degradation and a missing module are told" health
finish
