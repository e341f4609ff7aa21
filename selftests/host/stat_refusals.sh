#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Bad options get one line and a failing status, and the command is not started.
. selftests/tap.sh

refused()
{
	refuses "$1" cgperf stat "${@:2}" -- touch "$TMP/started"
	[[ ! -e $TMP/started ]] || fail "the command was started"
}

keeps_the_old_output()
{
	echo old >"$TMP/counts"
	refused 'nonsense' -o "$TMP/counts" -e nonsense
	equal "$(<"$TMP/counts")" old
}

# Every long option in perf's own list is either in our help or refused by its name.
knows_all_of_perf()
{
	local help option count=0

	help=$(cgperf stat --help)
	for option in $(perf stat --list-opts); do
		[[ $help =~ \ ${option}[=\ $'\n'] ]] || refused "option $option.* is not supported" "$option"
		count=$((count + 1))
	done
	holds "$count" '>' 40
}

tells_its_version()
{
	equal "$(cgperf --version)" "cgperf $(<VERSION)"
	matches "$(cgperf --help)" 'stat +count'
	refuses "no command 'stats'" cgperf stats
	refuses 'no command .\\x1b' cgperf $'\e[2J'
}

touch "$TMP/plain"
while read -r reason options; do
	read -ra words <<<"$options"
	check "stat ${options//$TMP\//} is refused" refused "$reason" "${words[@]}"
done <<END
unrecognized.option.*nonsense	--nonsense
nonsense			-e nonsense
3-1				-C 3-1
0,x				-C 0,x
CPU.*8191			-C 8191
-I.takes.*milliseconds.*unit	-I 1x
-I.takes.*from.1ms.to.366d	-I 0
-I.takes.whole.milliseconds	-I 1.5
--timeout.takes			--timeout 1,000
--timeout.takes			--timeout 99999999999999999999
-D.takes			-D -2
-p.takes			-p 1,,2
no.such.process			-p 2147483647
-p.and.-t			-p 1 -t 1
ignore,.honor.or.only		--gate on
--gate-scope.has.no.effect	-a --gate-scope process
--enter.needs			--enter
needs.-I			--interval-count 2
-j.and.-x			-j -x,
-o.and.--log-fd			-o $TMP/x --log-fd 1
choose.one			-a -A --per-core
need.-a				-A
--per-thread.needs		-a --per-thread
--per-process.needs		-a --per-process
choose.one			--per-thread --per-process
other.threads			-r 2 --per-thread
not.a.regular.expression	--for-each-cgroup [a
No.such.file			-o $TMP/no/folder
Is.a.directory			-o $TMP/.
No.space.left			-o /dev/full
Bad.file.descriptor		--log-fd 77
--control.takes			--control ctl
mkfifo				--control fifo:$TMP/missing
not.a.FIFO			--control fifo:$TMP/plain
not.open.for.reading		--control fd:77
--metrics.\(-M\)		-M IPC
END
check "a refused run leaves the old output alone" keeps_the_old_output
check "each option of perf stat is taken or refused by name" knows_all_of_perf
check "--version and --help" tells_its_version
finish
