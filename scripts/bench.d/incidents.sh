#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Scores cgperf why on the incidents in selftests/incidents: with the module, without it, and from
# the history. support/play.sh there says how to write one. Variables:
#
#	INCIDENTS=REGEX	only those whose names match
#	CPUS=N		the guest's CPUs, at least 2; by default 2
#	KERNEL=NAME	as for scripts/vm -k; by default 6.12
#	RECORD=DIR	keeps each incident's evidence, answer and right answer there, as NAME.json,
#			NAME.answer and NAME.expect, and prints wrong answers in full. DIR/results
#			gets the other answers, the kernel's counters and the history.
#
# This part starts its guest itself, since the variables choose the guest's options.

. scripts/figure.sh
O=$BUILD
. scripts/build.sh

SUPPORT=selftests/incidents/support
ROW='%-24s %5s  %-12s %-12s %-12s %-16s %s\n'

# What would take minutes under emulation is made here. PostgreSQL refuses to run as root.
prepare_programs()
{
	local as=() initdb

	chmod 755 "$TMP"
	[[ ${files[*]} != *go_burst* ]] || go build -o "$TMP/gophers" $SUPPORT/gophers.go || return
	[[ ${files[*]} == *postgres* ]] || return 0
	initdb=(/usr/lib/postgresql/*/bin/initdb)
	mkdir "$TMP/postgres"
	if ((EUID == 0)); then
		as=(setpriv --reuid=65534 --regid=65534 --clear-groups)
		chown 65534:65534 "$TMP/postgres"
	fi
	env -C / "${as[@]}" "${initdb[-1]}" --no-sync --no-locale --wal-segsize=1 -A trust \
		-U postgres "$TMP/postgres" >/dev/null
}

# score NAME: prints its grades as JSON
score()
{
	local folder=$results/$1

	[[ -s $folder/facts ]] || { echo "{\"name\": \"$1\", \"staged\": false}"; return; }
	touch "$folder/history"
	jq -nc --rawfile facts "$folder/facts" --rawfile with "$folder/module" \
		--rawfile without "$folder/without" --rawfile history "$folder/history" \
		-f $SUPPORT/score.jq
}

# report NAME GRADES
report()
{
	local folder=$results/$1 row source why

	mapfile -t row < <(jq -r '(if .loss then "\(.loss)%" else "-" end),
		((.with, .without, .history) | .grade // "-"),
		((.times, .cure) | [.grade // "-", .text // empty] | join(" ")), .staged' <<<"$2")
	# shellcheck disable=SC2059
	printf "$ROW" "$1" "${row[@]:0:6}"
	if [[ ${row[6]} != true ]]; then
		echo "    was not staged: a step failed, or the load lost too little"
		cat "$folder"/{errors,counters} 2>/dev/null | sed 's/^/    /'
	fi
	while read -r source why; do
		echo "    $source: $why"
		[[ -z $RECORD ]] || sed 's/^/      /' "$folder/$source"
	done < <(jq -r '{module: .with, without, history} | to_entries[] |
			select(.value.why) | "\(.key) \(.value.why)"' <<<"$2")
	[[ $RECORD && -s $folder/facts ]] || return 0
	cp "$folder/module" "$RECORD/$1.answer"
	jq -r .expect <<<"$2" >"$RECORD/$1.expect"
}

# count CONDITION: of how many incidents it is true
count()
{
	jq -s "map(select($1)) | length" "$TMP/grades"
}

# percent CONDITION
percent()
{
	calc "100 * $(count "$1") / ${#files[@]}" 1
}

print_totals()
{
	local size=('>=' 44) fifth=('>=' 20)

	[[ -z ${INCIDENTS-} ]] || size=() fifth=()
	figure "incidents" "${#files[@]}" '' "${size[@]}"
	figure "in which nobody is to blame" "$(percent .blames_nobody)" % "${fifth[@]}"
	figure "not staged" "$(count '.staged | not')" incidents '<=' 0
	figure "with the module: right" "$(percent '.with.grade == "right"')" % '>=' 95
	figure "with the module: wrong" "$(count '.with.grade == "wrong"')" incidents '<=' 0
	figure "without the module: right" "$(percent '.without.grade == "right"')" %
	figure "without the module: wrong" "$(count '.without.grade == "wrong"')" incidents '<=' 0
	figure "from the history: right" "$(percent '.history.grade == "right"')" % '>=' 95
	figure "from the history: wrong" "$(count '.history.grade == "wrong"')" incidents '<=' 0
	figure "episodes missing, or off by more than an interval" \
		"$(count '.times.grade == "wrong"')" incidents '<=' 0
	figure "commands that halved the loss" "$(count '.cure.grade == "right"')" commands
	figure "commands that did not" "$(count '.cure.grade == "wrong"')" commands '<=' 0
}

: "${CPUS:=2}" "${KERNEL:=6.12}" "${RECORD:=}"
files=()
for file in selftests/incidents/*.sh; do
	[[ ! $(basename "$file" .sh) =~ ${INCIDENTS-} ]] || files+=("$file")
done
((${#files[@]})) || { echo "no incident matches '$INCIDENTS'" >&2; exit 2; }
((CPUS >= 2)) || { echo "the incidents need CPUS=2 or more" >&2; exit 2; }
[[ -z $RECORD ]] || RECORD=$(realpath -m "$RECORD")
writable=${RECORD:-$TMP/shared}
results=$writable/results
rm -rf "$results"
mkdir -p "$results" && select_kernel -k "$KERNEL" && build && prepare_programs || exit

scripts/vm -k "$KERNEL" -c "$CPUS" -m 1G -t 3600 -w "$writable" env BUILD="$BUILD" \
	MODULE="$MODULE" KERNEL_MODULES="$kernel_dir/modules" CPUS="$CPUS" RECORD="$RECORD" \
	RESULTS="$results" PREPARED="$TMP" bash $SUPPORT/run.sh "${files[@]}" || missed=1

echo
# shellcheck disable=SC2059
printf "$ROW" incident loss module 'no module' history 'episode (s off)' 'cure (of the loss)'
for file in "${files[@]}"; do
	name=$(basename "$file" .sh)
	grades=$(score "$name") || exit
	echo "$grades" >>"$TMP/grades"
	report "$name" "$grades"
done
echo
print_totals
finish
