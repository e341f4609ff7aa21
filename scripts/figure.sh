# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the parts of scripts/bench share. A part names its guests, sources this, prints figures,
# and ends with finish:
#
#	# guest: -k 6.1 -i -c 1
#	. scripts/figure.sh
#
#	module_load
#	figure "added per switch" "$added" instructions '<=' 120
#	finish
#
# A part that mentions $BPF_PERF finds there a perf that has --bpf-counters.

. selftests/guest.sh

TMP=$(mktemp -d)
trap 'rm -rf "$TMP"' EXIT
missed=0

# figure NAME VALUE UNIT [OPERATOR TARGET]
figure()
{
	local value=$2 verdict=${4:+met}

	if [[ ! $value =~ ^[-+]?[0-9][0-9.]*$ ]]; then
		value='not counted' verdict=${4:+MISSED}
	elif [[ $verdict ]] && ! awk "BEGIN { exit !($value $4 $5) }"; then
		verdict=MISSED
	fi
	[[ $verdict != MISSED ]] || missed=1
	printf '%-60s %11s %-12s%s\n' "$1" "$value" "$3" "${4:+ target $4 $5: $verdict}"
}

# calc EXPRESSION [DECIMALS]
calc()
{
	awk "BEGIN { printf \"%.${2:-0}f\\n\", ($1) }"
}

finish()
{
	exit "$missed"
}
