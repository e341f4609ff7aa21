#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# top --since in a pipe, and on a terminal of 80x24 that tmux provides.
. selftests/tap.sh
. selftests/host/support/history.sh

# Twenty minutes with a hog from 03:05 to 03:07; ten of nothing; five without the module.
made_up intervals=240 active=4 hog_from=60 hog_to=84 judge=0
made_up start=$((T0 + 1800)) intervals=60 active=4 module=0 judge=0
NL=$'\n'

batch()
{
	cgperf top --history "$DB" --cgroup web "$@"
}

frames_have_the_figures()
{
	equal "$(batch --until "@$((T0 + 60))" | awk '/\(web\)/ { print $1, $2 }')" \
	      "$(awk 'NR <= 12 { printf "%.1f %.1f\n", $2 / 5e4, $3 / 5e4 }' "$TRUTH")"
	equal "$(batch -I 600000 | grep -oE '03:..:00 to [0-9:]+|not counted' | xargs)" \
	      "$(echo 03:{00:00\ to\ 03:10,10:00\ to\ 03:20,20:00\ to\ 03:30}:00 not counted \
		      03:30:00 to 03:35:00)"
	equal "$(batch -n 3 | grep -c '^cgperf top')" 3
	refuses 'cannot be used for the past' batch --view cpus
}

term()
{
	tmux -u -S "$TMP/tmux" -f /dev/null "$@"
}

screen_is()
{
	FRAME=$(term capture-pane -p)
	[[ $FRAME =~ $1 ]]
}

# after KEY... REGEX
after()
{
	(($# == 1)) || term send-keys "${@:1:$#-1}"
	wait_for screen_is "${!#}" || fail "$FRAME"
	echo "$FRAME"
}

starts()
{
	term new-session -d -x 80 -y 24 "cgperf top --history $DB --since @$T0; echo status \$?; cat"
	after "2026-12-26 03:00:00 to 03:00:05 .* web .*03:00:00 +2026-12-26 03:35:00.*q quit\$"
}

steps()
{
	after t t '03:00:10 to 03:00:15'
	after T '03:00:05 to 03:00:10'
	after T T '03:00:00 to 03:00:05.*the history runs from'
	after ']' '03:00:25 to 03:00:30'
	after '[' '03:00:00 to 03:00:05'
}

# Of 72 bars for 35 minutes, the 11th to 15th have the hog; the gap and what follows have no waits.
the_graph_shows_where_to_look()
{
	after / web Enter End '>' "WAIT% {11}[^ ]{4,5}$NL +0 [▁▂]{10}[^▁]{4,5}▁{26,28}-{30,31}$NL"
	after m "03:0[56]:.. to .*$NL {8}─{10,14}\\^.*waited for (batch/)?hog 90%"
	after z "$NL {8}2026-12-26 03:0[0-2]:.. +2026-12-26 03:(09|1.):.."
	after Z "03:00:00 +2026-12-26 03:35:00"
}

jumps()
{
	after g 03:19:55 'go to: 03:19:55_'
	after Enter '03:19:55 to 03:20:00'
	after t "03:20:00 to 03:30:00  not counted for 10min.* web +- +- "
	after t '03:30:00 to 03:30:05.*no module'
	after -- g -20min Enter '03:10:00 to 03:10:05'
	after g 01/02/2026 Enter '03:10:00 to 03:10:05.*write 03:00'
	after Enter 'neither single CPUs nor functions'
}

plays_to_the_end()
{
	after g 03:34:40 Enter p '03:34:55 to 03:35:00.* p play '
}

follows_the_logger()
{
	made_up start=$((T0 + 2100)) active=4 judge=0
	after t '03:35:00 to 03:35:05'
}

resizes_and_quits()
{
	term resize-window -x 6 -y 15
	term send-keys t m z
	term resize-window -x 132 -y 40
	after '?' 'go to the peak'
	after x q 'status 0'
}

# Of 72 bars for 6 minutes, the 25th to 48th have the hog.
steps_between_incidents()
{
	local DB=$TMP/judged.db TRUTH=$TMP/judged.truth

	fresh
	made_up intervals=72 hog_from=24 hog_to=48
	term new-session -d -x 80 -y 24 "cgperf top --history $DB --since @$T0"
	after "03:00:00 to 03:00:05.*$NL {8}\\^─{23}!{24}─"
	after n '03:02:00 to 03:02:05.* web .* neighbor.*An incident of 2min.* began here'
	after w 'web was held back by .*hog.*Esc back'
	after n 'no later incident'
	after t t '03:02:10 to 03:02:15.*held back by'
	after N '03:02:00 to 03:02:05.*held back by'
	after w N 'VERDICT.*no earlier incident'
	term send-keys q
}

# shows_name LOCALE REGEX: the row of a Chinese name is as wide as the others
shows_name()
{
	local DB=$TMP/named.db TRUTH=$TMP/named.truth

	fresh
	made_up active=2
	sql "UPDATE cgroups SET path = replace(path, 'many', '数据')"
	term new-session -d -x 80 -y 24 "LC_ALL=$1 cgperf top --history $DB"
	after "$2.*q quit"
	equal "$(grep -E "$2" <<<"$FRAME" | wc -L)" "$(grep ' web ' <<<"$FRAME" | head -1 | wc -L)"
	term send-keys q
}

check "--batch prints each interval or step of the range" frames_have_the_figures
check "it starts at --since" starts
check "it steps by a frame and by a bar" steps
check "the graph shows where to look, and m goes there" the_graph_shows_where_to_look
check "it goes to a time, and shows a gap as not counted" jumps
check "it plays to the end" plays_to_the_end
check "it follows the logger" follows_the_logger
check "it survives resizing, and quits" resizes_and_quits
check "n and N step between incidents, and w explains one" steps_between_incidents
check "a name is escaped under LC_ALL=C" shows_name C '\\xe6.*\\xae'
check "and readable under a locale that is not installed" shows_name xx_XX.UTF-8 数据
term kill-server
finish
