#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Whatever perf has, cgperf has too or refuses by name. perf's own lists are the witness.
. selftests/tap.sh

# An unknown option follows, so that nothing is run: an error about the first must come before.
knows_options_of()
{
	local option said count=0

	for option in $("$NEWEST_PERF" "$1" --list-opts); do
		said=$(cgperf "$1" "$option" --nonsense --nonsense 2>&1) && fail "$option: no error"
		lacks "$said" "unrecognized option '$option'|ambiguous"
		count=$((count + 1))
	done
	holds "$count" '>' 5
}

knows_commands()
{
	local command

	for command in $("$NEWEST_PERF" --list-cmds); do
		cgperf "$command" --help >/dev/null 2>&1 ||
			refuses "'$command' is not supported; use perf $command" cgperf "$command"
	done
	refuses "'stat record' is not supported" cgperf stat record true
}

for command in stat top record report diff list; do
	check "each option of perf $command is taken or refused by name" knows_options_of $command
done
check "so is each command" knows_commands
finish
