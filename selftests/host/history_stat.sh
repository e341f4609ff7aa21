#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What stat, why and stalls answer about the past.
. selftests/tap.sh
. selftests/host/support/history.sh

# Twenty minutes with a hog from 03:05 to 03:07; ten of nothing; ten with a new container "web".
made_up intervals=240 active=4 idle=2 hog_from=60 hog_to=84
made_up start=$((T0 + 1800)) intervals=120 active=4 idle=2 web=2

table()
{
	cgperf stat --history "$DB" "$@" 2>&1
}

any_stretch_is_exact()
{
	local since until

	is_exact
	for _ in {1..25}; do
		since=$((T0 + RANDOM % 230 * 5)) until=$((since + 5 + RANDOM % 260 * 5))
		is_exact "$since" "$until"
	done
}

times_are_as_typed()
{
	local since wanted

	wanted=$(past --since "@$((T0 + 300))" --until "@$((T0 + 420))")
	for since in '2026-12-26 03:05' ' 2026-12-26  3:05:00 ' 2026-12-26T04:05:00+01:00 \
		     'Sat 2026-12-26 03:05:00 UTC' '2026-12-25 22:05 America/New_York'; do
		equal "$(past --since "$since" --until '2026-12-26 03:07')" "$wanted"
	done
}

# Each is pasted on a machine in another zone, and then in its own zone and language.
takes_what_date_prints()
{
	local zone format since wanted

	wanted=$(past --since "@$((T0 + 300))" -e task-clock | jq .seconds)
	mkdir "$TMP/locales"
	localedef -i de_DE -f UTF-8 "$TMP/locales/de_DE.UTF-8"
	for zone in UTC America/Los_Angeles Europe/Berlin America/Sao_Paulo Asia/Kathmandu; do
		for format in '' -R -u -Iminutes -Ins --rfc-3339=seconds '+%a %d %b %Y %r %Z'; do
			since=$(TZ=$zone date -d "@$((T0 + 300))" ${format:+"$format"})
			equal "$(past --since "$since" -e task-clock | jq .seconds)" "$wanted"
		done
	done
	local -x LOCPATH=$TMP/locales LC_ALL=de_DE.UTF-8 TZ=Asia/Kolkata
	since=$(date -d "@$((T0 + 300))")
	matches "$since" 'Dez.*IST'
	equal "$(past --since "$since" -e task-clock | jq .seconds)" "$wanted"
}

names_a_hog_that_is_gone()
{
	equal "$(past --cgroup web --neighbors | jq 'select(.neighbor | tostring | test("hog")) |
		."counter-value" | tonumber * 1000 | round')" "$(truth hog)"
	matches "$(table --cgroup web --neighbors --since "@$((T0 + 300))" --until "@$((T0 + 420))")" \
		'90% batch/hog'
	equal "$(past --cgroup batch/hog -e task-clock | jq .removed)" true
}

why()
{
	cgperf why --history "$DB" "$@"
}

why_names_the_hog()
{
	local hogged=(--since '2026-12-26 03:05' --until '2026-12-26 03:07')

	equal "$(why web "${hogged[@]}" -j | jq -r '"\(.verdict) \(.culprit) \(.source)"')" \
	      'neighbor /batch/hog history'
	matches "$(why "${hogged[@]}")" '^From 2026-12-26 03:05:00 .*web was held back by .*batch/hog'
	equal "$(why web --until '2026-12-26 03:05' -j | jq -r .verdict)" none
	equal "$(why web -j | jq -s 'map(.run_msec * 1000) | [length, (add | round)] | @csv' -r)" \
	      "2,$(truth time)"
	refuses 'nothing was counted then' why --since '2026-12-26 03:21' --until '2026-12-26 03:29'
	refuses 'cannot be used for the past' why --timeout 5
}

why_needs_time()
{
	refuses '^cgperf: 5 ms is too short to judge.*--timeout 5s' cgperf why --timeout 5
	refuses '50 ms is too short to judge' why --since "@$T0" --until "@$T0.05"
	refuses 'too short to judge' why web -j --since "@$T0" --until "@$T0.05"
}

steps_add_up()
{
	local steps

	steps=$(past --cgroup web -e task-clock -I 300000)
	equal "$(jq -r .time <<<"$steps" | cut -c12-16 | xargs)" \
	      '03:05 03:10 03:15 03:20 03:30 03:35 03:40'
	equal "$(jq -s 'map(."counter-value" | tonumber? * 1000 | round) | add' <<<"$steps")" \
	      "$(truth time)"
	equal "$(jq -r '."counter-value"' <<<"$steps" | sed -n 5p)" '<not counted>'
	matches "$(table --cgroup web -I 300000)" '2026-12-26 03:05:00'
	equal "$(past --cgroup web -e task-clock -I 1000 --until "@$((T0 + 60))" | wc -l)" 12
}

a_gap_is_not_counted()
{
	local gap=(--since "@$((T0 + 1300))" --until "@$((T0 + 1700))")

	equal "$(past "${gap[@]}" --tree | jq -r '."counter-value"' | sort -u)" '<not counted>'
	matches "$(table "${gap[@]}")" 'nothing was counted then'
	matches "$(table)" 'gaps: only 30min'
	refuses 'has gaps' cgperf stat --history "$DB" --strict -x, -o /dev/null
}

# The last step of the second stretch is a partial one.
a_gap_is_one_step()
{
	local early=(--since "@$((T0 - 3600))" --until "@$((T0 + 60))" -I 30s)

	equal "$(table --tree "${early[@]}" | grep 'not counted')" \
	      '  2026-12-26 02:00:00 to 2026-12-26 03:00:00  <not counted> for 1h'
	equal "$(past --cgroup web -e task-clock "${early[@]}" | jq .seconds | xargs)" '0 30 30'
	equal "$(table --cgroup web -e task-clock -x, "${early[@]}" | awk -F, '{ print NF }' | xargs)" \
	      '10 10 10'
	equal "$(past --cgroup web -e task-clock --since "@$((T0 + 1170))" --until "@$((T0 + 1300))" \
		      -I 30s | jq .seconds | xargs)" '30 0'
}

a_gap_fails_a_check()
{
	local stat=(cgperf stat --history "$DB" -o "$TMP/counts") in_gap=@$((T0 + 1300))
	local first=(--since "@$T0" --until "@$((T0 + 300))")

	refuses 'against: .*gaps: 1s' "${stat[@]}" --strict "${first[@]}" --against "@$((T0 + 901))"
	"${stat[@]}" --strict "${first[@]}" --against "@$((T0 + 900))"
	"${stat[@]}" --strict --since "@$((T0 + 1803))" --until "@$((T0 + 2404))"
	refuses 'nothing was counted then' "${stat[@]}" --strict --since "$in_gap" --until "@$((T0 + 1400))"
	refuses 'gaps: 4s' "${stat[@]}" --strict -I 1s --since "@$((T0 - 4))" --until "@$((T0 + 60))"
	refuses 'gaps: 10s' "${stat[@]}" --strict --until "@$((T0 + 1210))"
	refuses 'another --against' "${stat[@]}" "${first[@]}" --against "$in_gap"
	refuses 'another --since' "${stat[@]}" --since "$in_gap" --until "@$((T0 + 1400))" --against "@$T0"
}

# One interval in 200 is missing.
a_short_gap_fails_too()
{
	fresh
	made_up intervals=100
	made_up start=$((T0 + 505)) intervals=100
	refuses 'gaps: 5s' cgperf stat --history "$DB" --strict -o /dev/null
}

an_idle_cgroup_is_zero()
{
	equal "$(past --cgroup many/spare-5.service -e task-clock | jq '."counter-value" | tonumber')" 0
}

against_matches_containers()
{
	local lines

	lines=$(past --since "@$((T0 + 1800))" --until "@$((T0 + 1920))" --against "@$((T0 + 300))" \
		     -e wait-time)
	equal "$(head -1 <<<"$lines" | jq -r '[.cgroup, (."counter-value", ."against-value" |
		tonumber * 1000 | round)] | join(" ")')" \
	      "web $(truth wait $((T0 + 1800)) $((T0 + 1920))) $(truth wait $((T0 + 300)) $((T0 + 420)))"
	equal "$(jq -s 'map(.change | tonumber | fabs) | . == (sort | reverse)' <<<"$lines")" true
	matches "$(table --since "@$((T0 + 1800))" --against "@$((T0 + 300))")" 'batch/hog \(gone\)'
}

csv_has_text_and_numbers()
{
	fresh
	made_up intervals=24 hog_to=12
	sql "UPDATE cgroups SET path = replace(path, 'batch', '=1+1')"
	matches "$(table --tree -e task-clock -x,)" ",task-clock,'=1\+1/hog,"
	matches "$(table --since "@$((T0 + 60))" --against "@$T0" -e task-clock -x,)" \
		"^0.00,msec,task-clock,'=1\+1/hog,[0-9.]+,-[0-9.]+,-100.00"
}

bad_questions()
{
	local stat=(cgperf stat --history "$DB")

	refuses "cannot take '01/02/2026': .*write 03:00" "${stat[@]}" --since 01/02/2026
	refuses 'is not after' "${stat[@]}" --since "@$((T0 + 9))" --until "@$T0"
	refuses 'runs from 2026-12-26 03:00:00 to 2026-12-26 03:40:00' "${stat[@]}" --until 2026-12-01
	refuses 'put quotes round' "${stat[@]}" --since 2026-12-26 03:00
	refuses "no cgroup, unit or container 'wbe'" "${stat[@]}" --cgroup wbe
	refuses 'cannot be used for the past' "${stat[@]}" -A
	refuses 'cannot be used for the past' "${stat[@]}" -p 1
	refuses 'cannot be used for the past' "${stat[@]}" --per-process --cgroup web
	refuses 'needs --since' "${stat[@]}" --against "@$T0"
	refuses "No such file.*'cgperf log' keeps one" cgperf stat --history "$TMP/none"
	refuses '--keep takes a time with its unit' cgperf log --keep 7
	refuses '--max-size takes a size' cgperf log --max-size 100
	refuses 'cannot be used for the past' cgperf stalls --history "$DB" --timeline "$TMP/x"
}

stalls()
{
	cgperf stalls --history "$DB" "$@"
}

stalls_are_kept()
{
	equal "$(stalls -j --cgroup web | jq -c '[.msec, .comm, .behind[0].cgroup]' | uniq -c | xargs)" \
	      '24 [52,nginx,/batch/hog]'
	matches "$(stalls --since "@$((T0 + 300))" --until "@$((T0 + 305))")" \
		'^2026-12-26 03:05:04.500  nginx.813. in web waited 52.000 ms.*tar.901. in batch/hog.*1 wait '
	equal "$(stalls -j --region get | wc -l) $(stalls -j --region api/get | wc -l)" '24 24'
	equal "$(stalls -j --region api; stalls -j --cgroup many; stalls -j --over 52)" ''
	matches "$(stalls --over 1 2>&1)" 'stalls of only 30min.*only stalls over 10 ms'
	(umask 022 && stalls -o "$TMP/stalls")
	equal "$(stat -c %a "$TMP/stalls")" 600
	refuses 'has no stalls from' stalls --since "@$((T0 + 1300))" --until "@$((T0 + 1700))"
}

# Each interval has 1,000 waits that are longer than web's one, and room for 100 stalls.
a_flood_hides_no_cgroup()
{
	fresh
	made_up intervals=3 active=4 stalls=1000 hog_to=3
	equal "$(stalls -j --cgroup web | wc -l)" 3
	lacks "$(stalls -s --cgroup web)" 'not kept'
	matches "$(stalls -s)" '^297 waits .*'$'\n''2706 more, .* were not kept'
}

without_the_module()
{
	fresh
	made_up module=0
	made_up start=$((T0 + 60))
	equal "$(stored task-clock)" "$(truth time)"
	equal "$(stored wait-time "$T0" $((T0 + 60)))" '<not supported>'
	matches "$(table)" 'counted for only 1min'
	refuses 'module was not loaded then' cgperf stat --history "$DB" --neighbors --until "@$((T0 + 60))"
}

# web runs for 20 to 30% of any time that is counted.
is_plausible()
{
	equal "$(past --cgroup web -e task-clock "$@" | jq -s 'map(select(.seconds > 0) |
		(."counter-value" | tonumber) / .seconds) | min >= 200 and max <= 300')" true
}

# the_clock_steps SECONDS
the_clock_steps()
{
	fresh
	made_up intervals=100 step_at=50 step="$1"
	is_exact
	is_plausible
	is_plausible -I 20000
	equal "$(past --cgroup web -e task-clock | jq .seconds)" 500
	matches "$(table)" "$2"
}

a_boot_with_a_wrong_clock()
{
	fresh
	made_up
	made_up start=1000
	made_up start=$((T0 + 600))
	is_exact
	is_exact "$T0" $((T0 + 60))
	is_plausible -I 10000
}

# In Berlin, 02:00 to 03:00 came twice on 25 October 2026.
summer_time_ends()
{
	local -x TZ=Europe/Berlin
	local start=1792882800

	fresh
	made_up start="$start" seconds=300 intervals=48
	equal "$(past --cgroup web -e task-clock -I 3600000 | jq -r '"\(.time[11:]) \(.seconds)"' | xargs)" \
	      "$(echo 02:00:00.000+0{2,1}:00\ 3600 0{3,4}:00:00.000+01:00\ 3600)"
	equal "$(past --since '2026-10-25 01:00' --until '2026-10-25 03:00' -e task-clock | jq .seconds)" \
	      10800
	matches "$(table --since "@$((start + 5400))" --until "@$((start + 9000))")" \
		'from 2026-10-25 02:30:00\+02:00 to 2026-10-25 02:30:00\+01:00'
	refuses 'came twice.*02:30:00.000\+02:00 or' cgperf stat --history "$DB" --since '2026-10-25 02:30'
}

check "any stretch has the sums of its intervals" any_stretch_is_exact
check "a time may be written in many ways" times_are_as_typed
check "so may what date prints" takes_what_date_prints
check "a hog that is gone is named" names_a_hog_that_is_gone
check "why names it too, and answers for each container of a name" why_names_the_hog
check "why gives no verdict on a moment" why_needs_time
check "-I steps by the wall clock, and its steps add up" steps_add_up
check "a gap is not counted" a_gap_is_not_counted
check "a gap is one step of -I" a_gap_is_one_step
check "a gap fails --strict and --against" a_gap_fails_a_check
check "an idle cgroup has counted 0" an_idle_cgroup_is_zero
check "--against matches containers by name, the largest change first" against_matches_containers
check "what cannot be answered gets one line" bad_questions
check "stalls are found by time, cgroup, region and length" stalls_are_kept
check "a flood of stalls is counted, and hides no cgroup's" a_flood_hides_no_cgroup
check "the shortest gap fails --strict" a_short_gap_fails_too
check "in CSV, a name is no formula, and a change is a number" csv_has_text_and_numbers
check "what only the module has is not made up" without_the_module
check "the clock steps forward by a month" the_clock_steps 2600000 'has gaps'
check "the clock steps back by two minutes" the_clock_steps -120 'clock was set back'
check "the clock steps back by a year" the_clock_steps -31536000 'has gaps'
check "a boot in 1970 loses nothing" a_boot_with_a_wrong_clock
check "summer time ends" summer_time_ends
finish
