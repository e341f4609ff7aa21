#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# cgperf top in a pipe, and on a terminal of 80x24 that tmux provides.
# timeout: 600
. selftests/tap.sh
. selftests/tool/support/recording.sh

export LC_ALL=C.UTF-8
ID=$(printf 'c0ffee%058d' 0)
WEB=system.slice/docker-$ID.scope

# The container shares CPU 1 with a hog.
set_up()
{
	mkdir -p "/var/lib/docker/containers/$ID"
	echo '{"Name": "/web"}' >"/var/lib/docker/containers/$ID/config.v2.json"
	cgroup_make "$WEB" batch/hog $'odd\e[31mname'
	cgroup_start "$WEB" taskset -c 1 "$PROFILED" split 10000000
	cgroup_start batch/hog taskset -c 1 "$PROFILED" nested 10000000
	disown -a
}

# field N REGEX: of the first line of $FRAME that matches
field()
{
	awk -v n="$1" "/$2/ { print \$n; exit }" <<<"$FRAME"
}

batch()
{
	FRAME=$(cgperf top -n 1 "$@")
	echo "$FRAME"
}

# Two equal spinners on one CPU: each runs for half of the time, and waits for the rest.
batch_tree()
{
	batch -I 2000
	matches "$FRAME" "/$WEB \\(web\\)"
	matches "$FRAME" '/odd\\x1b\[31mname'
	near "$(calc "$(field 1 'web') + $(field 1 'hog')")" 100 2
	holds "$(field 2 'web')" '>' 0
	equal "$(field 1 'batch$')" "$(field 1 'hog')"
	equal "$(field 1 'odd')" 0.0
}

calc()
{
	awk "BEGIN { print $1 }"
}

batch_cpus()
{
	batch --view cpus --filter HOG
	matches "$FRAME" $'\n'" +[0-9.]+ +\\. +[0-9]+ +\\. +\\.  /batch/hog"
	lacks "$FRAME" 'web'
}

batch_tasks()
{
	local tasks

	"$PROFILED" -t 2 split 10000000 &
	trap 'kill $!' EXIT
	wait_for has_threads $! 3
	tasks=("/proc/$!/task"/*)
	batch -p $!
	matches "$FRAME" "process $!.*profiled-${tasks[1]##*/}.* heavy"
	matches "$FRAME" "profiled-${tasks[2]##*/}"
	batch -t "${tasks[2]##*/}"
	matches "$FRAME" "profiled-${tasks[2]##*/}.* heavy"
	lacks "$FRAME" "profiled-${tasks[1]##*/}"
}

has_threads()
{
	local tasks=("/proc/$1/task"/*)

	((${#tasks[@]} == $2))
}

term()
{
	tmux -S "$TMP/tmux" -f /dev/null "$@"
}

# screen_is [!] REGEX
screen_is()
{
	FRAME=$(term capture-pane -p)
	if [[ $1 == '!' ]]; then
		[[ ! $FRAME =~ $2 ]]
	else
		[[ $FRAME =~ $1 ]]
	fi
}

sees()
{
	wait_for screen_is "$@" || fail "$FRAME"
}

starts()
{
	term new-session -d -x 80 -y 24 "stty -g >$TMP/before; cgperf top -I 500; \
		echo status \$?; stty -g >$TMP/after; echo ended; read -r line"
	sees 'CGROUP +CPU% +WAIT%.* {6}web .*q quit$'
	matches "$FRAME" 'odd\\x1b\[31mname'
}

filters()
{
	term send-keys / w e b Enter End
	sees "filter: web.*/system.slice/docker-c0f.*waited for hog"
	lacks "$FRAME" ' batch '
}

explains()
{
	sees ' web .* neighbor'
	term send-keys w
	sees 'web was held back by a neighbour.*hog.*Esc back'
	term send-keys w
	sees 'CGROUP +CPU%'
}

shows_functions()
{
	term send-keys Enter
	sees 'PROCESS.* web .* profiled-[0-9]+ +[0-9].*FUNCTION.* profiled +heavy.* profiled +light'
	lacks "$FRAME" 'leaf'
	term send-keys Down Enter
	sees 'PROCESS.* profiled-[0-9]+ .* profiled +heavy.* Esc back  \? help'
	lacks "$FRAME" ' web '
	term send-keys Left
	sees ' web .* profiled-[0-9]+ .*Enter functions'
	term send-keys Left
	sees '!' FUNCTION
	term send-keys Escape
	sees ' batch '
}

sorts_and_folds()
{
	term send-keys '<' Home Down Space
	sees '\+ batch .* odd.*- system.slice'
	lacks "$FRAME" '   hog '
	term send-keys Right
	sees '   hog '
}

heat_map()
{
	term send-keys c
	sees 'CPU% +0 +1 +2 +3.* hog +[0-9.]+ +\. +[0-9]+ +\. +\.'
	term send-keys c '?'
	sees 'Help.*hottest functions'
	term send-keys x
	sees 'WAIT%'
}

resizes()
{
	term resize-window -x 12 -y 3
	term send-keys c c Down
	sees '!' 'WAIT%'
	term resize-window -x 132 -y 40
	sees "USER% +SYS%([^"$'\n'"]*"$'\n'"){38}[^"$'\n'"]*q quit\$"
}

follows_cgroups()
{
	cgroup_make fresh
	sees ' fresh '
	rmdir "$CG/fresh"
	sees '!' ' fresh '
}

restores_the_terminal()
{
	term send-keys q
	sees $'^status 0\nended'
	equal "$(<"$TMP/after")" "$(<"$TMP/before")"
	equal "$(term display -p '#{alternate_on} #{cursor_flag}')" '0 1'
}

without_the_module()
{
	module_unload
	batch
	matches "$FRAME" 'no module'
	lacks "$FRAME" 'WAIT%'
	holds "$(field 1 'hog')" '>' 0
}

bad_input()
{
	refuses "no column 'size'" cgperf top --sort size
	refuses 'no-such' cgperf top --cgroup no-such
	refuses 'No space left' sh -c 'cgperf top -I 10 >/dev/full'
}

with_only_perfmon()
{
	matches "$(setpriv --bounding-set -all,+perfmon cgperf top --batch -n 1 -I 100)" 'WAIT%'
}

set_up
check "--batch shows the tree with names, shares and waits" batch_tree
check "--view cpus shows where a cgroup ran" batch_cpus
check "-p shows a process's threads and functions, and -t one thread's" batch_tasks
check "it fits 80x24, and names stay text" starts
check "a filter finds a container, and its neighbour is named" filters
check "a row has its verdict, and w the whole answer" explains
check "Enter opens a cgroup to its processes, and a process to its functions" shows_functions
check "rows sort and fold" sorts_and_folds
check "c shows the heat map, and ? the help" heat_map
check "it survives resizing" resizes
check "cgroups come and go" follows_cgroups
check "q restores the terminal" restores_the_terminal
term kill-server
check "bad input and a full disk get one line" bad_input
check "CAP_PERFMON is enough, though it may open no event" with_only_perfmon
check "it works without the module" without_the_module
rm -r "/var/lib/docker/containers/$ID"
finish
