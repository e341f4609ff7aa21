#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# report beside the programs that make its input and read its output: linkers, pprof, a browser.
# timeout: 900

. selftests/tap.sh

export PERF_BUILDID_DIR=$TMP/cache GOCACHE=$TMP/go
DATA=selftests/host/support/first.data

other_linkers()
{
	LINKERS='lld mold' selftests/host/report_symbols.sh | tee "$TMP/tap"
	equal "$(grep -cE '^ok .*PLT of (lld|mold)' "$TMP/tap")" 2
}

# go_names GO_OPTION...: go tool nm of the same build, unstripped, gives the address
go_names()
{
	local program=$TMP/churn offset address size

	. selftests/host/support/recording.sh
	go build -o "$program" "$@" selftests/full/support/languages/churn.go
	read -r _ offset address _ size _ < <(readelf -lW "$program" | grep 'LOAD.* R E ')
	{
		begin
		map "$address" "$size" "$offset" "$program"
		sample 1 "0x$(go tool nm "$program" | awk '$3 == "main.churn" { print $1 }')"
	} >"$TMP/data"
	strip -o "$program.stripped" "$program"
	cat "$program.stripped" >"$program"
	touch "$TMP/data"
	equal "$(cgperf report -i "$TMP/data" -j | jq -r .symbol)" main.churn
}

pprof()
{
	go tool pprof -nodefraction=0 "$@" "$TMP/profile"
}

pprof_agrees()
{
	local rows='group_by(.symbol) | map("\(map(.samples) | add) \(.[0].symbol)") | .[]'

	cgperf report -i "$DATA" --pprof "$TMP/profile"
	cgperf report -i "$DATA" -j -s symbol >"$TMP/rows"
	pprof -top -sample_index=samples >"$TMP/top"
	matches "$(<"$TMP/top")" ' of 142 total'
	equal "$(awk '$2 ~ /[0-9]%$/ && $1 { print $1, $6 }' "$TMP/top" | sort)" \
		"$(jq -rs "$rows" "$TMP/rows" | sort)"
	matches "$(pprof -top -unit=ns)" " of $(jq -s 'map(.period) | add' "$TMP/rows")ns total"
	matches "$(pprof -tags)" 'cgroup:.*/web.*comm:.*maze.*pid:'
}

# searches TEXT PERCENT FRAMES
searches()
{
	chromium --headless --no-sandbox --disable-background-networking --no-first-run \
		--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$TMP/browser" \
		--dump-dom "file://$TMP/flame.svg?s=$(jq -rn --arg s "$1" '$s | @uri')" >"$TMP/page"
	matches "$(<"$TMP/page")" ">Matched: $2%<"
	equal "$(grep -c 'class="f match"' "$TMP/page")" "$3"
}

browser()
{
	. selftests/host/support/recording.sh
	pid=$JIT_PID
	trap 'rm "/tmp/perf-$pid.map"' EXIT
	{
		begin
		compiled main parse 'convert(int)' '</script>['
		sample 5 0x2010 0x2010 0x1010
		sample 3 0x3010 0x1010
		sample 2 0x4010
	} >"$TMP/data"
	cgperf report -i "$TMP/data" --flamegraph "$TMP/flame.svg"
	searches parse 50.00 2
	searches 'convert(int)' 30.00 1
	searches '^(main|conv)' 80.00 2
	searches '[' 20.00 1
}

check "the PLTs of lld and mold" other_linkers
check "a stripped Go program" go_names
check "one that is position-independent" go_names -buildmode=pie
check "one that lld has linked" go_names -buildmode=pie \
	-ldflags '-linkmode external -extldflags -fuse-ld=lld'
check "go tool pprof has report's totals and functions, and the labels" pprof_agrees
check "a browser finds text and patterns in a flame graph, and counts a recursion once" browser
finish
