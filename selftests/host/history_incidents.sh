#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How why finds the incidents that the logger stored.

. selftests/tap.sh
. selftests/host/support/history.sh

why()
{
	cgperf why --history "$DB" "$@"
}

# episodes [OPTION...]: web's, as "SINCE-UNTIL VERDICT CULPRIT" in seconds from $T0
episodes()
{
	why web -j "$@" | jq -r --argjson t0 "$T0" \
		'.episodes[]? | "\(.since - $t0)-\(.until - $t0) \(.verdict) \(.culprit)"'
}

# In 90 minutes, the hog comes for 10 s, and later for 20 s.
two_incidents()
{
	fresh
	made_up intervals=120 hog_from=101 hog_to=103 "$@"
	made_up start=$((T0 + 600)) seconds=600 intervals=7
	made_up start=$((T0 + 4800)) intervals=120 hog_from=61 hog_to=65 "$@"
}

BOTH=$'5105-5125 neighbor /batch/hog\n505-515 neighbor /batch/hog'

finds_them_worst_first()
{
	two_incidents
	equal "$(episodes)" "$BOTH"
	equal "$(why web -j | jq -r '"\(.verdict) \(.culprit)"')" 'neighbor /batch/hog'
	matches "$(why)" '04:25:05.*03:08:25'
	equal "$(episodes --until "@$((T0 + 3600))")" '505-515 neighbor /batch/hog'
	equal "$(why web --since "@$((T0 + 600))" --until "@$((T0 + 3600))" -j | jq -r .verdict)" none
}

outlast_the_intervals()
{
	two_incidents
	made_up start=$((T0 + 7200)) seconds=3600 intervals=30
	equal "$(sql "SELECT count(*) FROM intervals WHERE level = 0 AND since < $((T0 + 7200))e6")" 0
	equal "$(episodes)" "$BOTH"
}

expire_with_their_time()
{
	two_incidents
	made_up start=$((T0 + 7200)) seconds=600 intervals=24 keep=7200
	equal "$(sql 'SELECT count(*) FROM incidents')" 0
}

lead_is_not_averaged_away()
{
	two_incidents woken=1
	equal "$(episodes)" '5105-5125 unexplained null'
	equal "$(why web -j | jq -r '"\(.verdict) \(.leads[0].cgroup)"')" 'unexplained /batch/hog'
	equal "$(episodes --until "@$((T0 + 3600))")" '505-515 unexplained null'
	equal "$(why web --since "@$((T0 + 600))" --until "@$((T0 + 3600))" -j | jq -r .verdict)" none
}

intruder_is_not_the_victim()
{
	two_incidents mutual=1
	equal "$(why -j | jq -sr '.[0] | "\(.name // .cgroup) \(.culprit)"' | sed 's/.*docker.* /web /')" \
		'web /batch/hog'
}

# Twenty cgroups are held back at random, so the small incidents must make room.
worst_survives_the_size_limit()
{
	fresh
	made_up size=1 active=20 intervals=400 hog_from=101 hog_to=105
	holds "$(awk '$5 > most { most = $5 } END { print most }' "$TRUTH")" '<=' $((1 << 20))
	holds "$(sql 'SELECT sum(length(data)) FROM incidents')" '<=' $(((1 << 20) / 16))
	equal "$(episodes)" '505-525 neighbor /batch/hog'
}

are_found_where_none_were_stored()
{
	fresh
	made_up intervals=120 hog_from=101 hog_to=103 judge=0
	equal "$(episodes)" '505-515 neighbor /batch/hog'
}

# evidence_is TEXT: of the worse incident
evidence_is()
{
	printf %s "$1" >"$TMP/evidence"
	zstd -qf "$TMP/evidence"
	sql "UPDATE incidents SET data = readfile('$TMP/evidence.zst') WHERE since > $((T0 + 3600))e6"
}

damaged_evidence()
{
	local text

	two_incidents
	for text in '' '{' '[]' '{"elapsed": 1, "accounts": [{"path": "/"}, {"path": 3}, null]}'; do
		evidence_is "$text"
		equal "$(episodes)" '505-515 neighbor /batch/hog'
		matches "$(why)" 'batch/hog'
	done
	sql 'UPDATE incidents SET data = NULL'
	why >/dev/null
	sql "UPDATE incidents SET data = x'00ff'"
	refuses 'is damaged: an incident cannot be read' why
}

check "short incidents are found in a long range, the worst first" finds_them_worst_first
check "they keep their times when the intervals get coarser" outlast_the_intervals
check "they expire with their intervals" expire_with_their_time
check "of two that crowd each other, the one that came later is to blame" intruder_is_not_the_victim
check "a sleep behind a cgroup that was held back is a lead" lead_is_not_averaged_away
check "the size limit holds, and keeps the worst" worst_survives_the_size_limit
check "a history without incidents is judged in parts" are_found_where_none_were_stored
check "damaged evidence is passed over or refused" damaged_evidence
finish
