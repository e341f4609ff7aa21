#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Instructions that the account and dependencies add to a switch, a softirq and a packet, each over
# the level below it. It uses only the library.
# guest: -k 6.12 -i -c 1
. scripts/figure.sh
. scripts/bench.d/support/switch.sh

# shellcheck disable=SC2016
thrice=(sh -c '"$@" && "$@" && "$@"' -)

# packets PROTOCOL [OBSERVER...]: instructions for one send with its read
packets()
{
	median "${@:2}" "${thrice[@]}" "$LOAD/packets" "$1" 10
}

# with_tcprtt COMMAND...
with_tcprtt()
{
	local tracer

	stdbuf -oL tcprtt >"$TMP/trace" &
	tracer=$!
	wait_for grep -q Tracing "$TMP/trace" && "$@"
	kill "$tracer"
}

# redis [OBSERVER...]: instructions for one request, in the client and the server
redis()
{
	cgroup_run a "$@" "${thrice[@]}" redis-benchmark -t get -n 10000 --csv |
		awk -F'"' '$2 == "GET" { printf "%.0f\n", 1e9 / $4 }' | median cat
}

# loss BEFORE AFTER: of throughput in percent, from the instructions of a request
loss()
{
	[[ $1 && $2 ]] && calc "100 - 100 * $1 / $2" 1
}

waits=("$LOAD/observing" waits) account=("$LOAD/observing" account)
dependencies=("$LOAD/observing" dependencies)

cgroup_make a b
module_load
plain=$(handover a b) with_waits=$(handover a b "${waits[@]}")
with_account=$(handover a b "${account[@]}")
added "waits, to a switch" "$plain" "$with_waits" '<=' 471
added "the account, to a switch" "$with_waits" "$with_account" '<=' 100
added "dependencies, to a switch between cgroups" "$with_account" \
	"$(handover a b "${dependencies[@]}")"
added "dependencies, to a switch within one" "$(handover a a "${account[@]}")" \
	"$(handover a a "${dependencies[@]}")"

plain=$(packets udp)
added "waits, to a softirq" "$plain" "$(packets udp "${waits[@]}")" '<=' 0
added "the account, to a softirq" "$plain" "$(packets udp "${account[@]}")" '<=' 170

plain=$(packets tcp)
figure "a TCP segment with its system calls" "$plain" instructions
added "dependencies, to a TCP segment" "$(packets tcp "${account[@]}")" \
	"$(packets tcp "${dependencies[@]}")" '<=' 200
added "tcprtt, to a TCP segment" "$plain" "$(packets tcp with_tcprtt)"
plain=$(packets unix)
figure "a send on a Unix socket with its read" "$plain" instructions
added "dependencies, to a send on a Unix socket" "$plain" "$(packets unix "${dependencies[@]}")"

cgroup_start b redis-server --save '' >/dev/null
wait_for redis-cli ping &>/dev/null
plain=$(redis)
figure "a request of redis-benchmark" "$plain" instructions
figure "its loss of throughput with waits" "$(loss "$plain" "$(redis "${waits[@]}")")" %
figure "its loss of throughput with everything on" \
	"$(loss "$plain" "$(redis "${dependencies[@]}")")" % '<' 3
redis-cli shutdown
finish
