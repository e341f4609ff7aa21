# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2016
#
# For tests of single calls and stalls.

. selftests/tool/support/counting.sh

REQUESTS=$LOAD/requests
# A percentile is the middle of a histogram's bucket, which is a quarter as wide as its start.
BUCKET_PERCENT=12.5

echo +cpu >"$CG/cgroup.subtree_control"

# between GOT LOW HIGH PERCENT
between()
{
	awk "BEGIN { exit !($1 >= $2 * (1 - $4 / 100) && $1 <= $3 * (1 + $4 / 100)) }" ||
		fail "$1 is not within $4% of $2 to $3"
}

# divides_like_the_load WALL RUN WAIT THROTTLED SLEEP: each is within 5% of the wall time
divides_like_the_load()
{
	local wall run wait throttled

	read -r wall run wait throttled <"$TMP/own"
	echo "ours: $*; its own: $wall $run $wait $throttled"
	awk "function far(a, b) { return (a - b) ^ 2 > ($wall * 0.05) ^ 2 }
	     BEGIN { exit far($1, $wall) || far($2, $run) || far($3, $wait) || far($4, $throttled) ||
			  far($5, $wall - $run - $wait) || ($2 + $3 + $5 - $1) ^ 2 > 1e-6 ||
			  !($2 && $3 > $4 && $4 && $5) }" || fail "they differ"
}

# expect FILTER: what it gives for the array of all stalls is true
expect()
{
	jq -es "$1" "$TMP/stalls" >/dev/null || fail "untrue: $1"
}

# Each stall's parts add up to it.
ADDS_UP='all(([.run_msec, .sleep_msec, .others_msec, .idle_msec, .unexplained_msec, .behind[].msec,
	       .quotas[].msec] | add) - .msec | fabs < 0.01)'
