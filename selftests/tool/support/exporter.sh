# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034

# export_start ARGUMENT...: sets $exporter, $url and $port. It ends with the calling shell.
export_start()
{
	: >"$TMP/exporter"
	cgperf export --listen 0 "$@" 2>"$TMP/exporter" &
	exporter=$!
	trap 'kill $(jobs -p) 2>/dev/null || :' EXIT
	wait_for grep -q serving "$TMP/exporter"
	url=$(<"$TMP/exporter") url=${url##*serving } port=${url##*:} port=${port%/*}
}

# scrape: sets $page
scrape()
{
	local fd

	exec {fd}<>"/dev/tcp/127.0.0.1/$port"
	printf 'GET /metrics HTTP/1.0\r\n\r\n' >&"$fd"
	page=$(cat <&"$fd")
	page=${page#*$'\r\n\r\n'}
	exec {fd}>&-
}

# series NAME{LABELS}: its value on the page. Titles are left out of LABELS.
series()
{
	local start=$'\n'"cgperf_$1 " text=$page

	[[ $text != *'title="'* ]] || text=$(sed -E 's/,([a-z]+_)?title="[^"]*"//g' <<<"$text")
	[[ $text =~ "$start"([0-9.e+-]+) ]] || fail "no series $1 in:" "$page" || return
	echo "${BASH_REMATCH[1]}"
}
