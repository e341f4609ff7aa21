#!/bin/bash
# SPDX-License-Identifier: GPL-2.0

. selftests/tap.sh
# shellcheck source=/dev/null
. /usr/share/bash-completion/bash_completion
. scripts/package/completion.bash

# Read apart from the completion's own parser: the words with a dash before each description.
options_of()
{
	cgperf "$1" --help | grep -E '^( {2}| {6})-' | cut -c3- | sed -E 's/^ +//; s/  .*//' |
		grep -oE '(^|, )--?[^ ,=[]+' | sed 's/^, //'
}

# completions WORD...: for the last of the words
completions()
{
	local COMP_WORDS=(cgperf "$@") COMP_CWORD=$# COMP_LINE="cgperf $*" COMPREPLY=()
	local COMP_POINT=${#COMP_LINE}

	_cgperf cgperf || :
	printf '%s\n' "${COMPREPLY[@]}"
}

# has_options COMMAND WHERE TEXT [EXCEPTIONS]
has_options()
{
	local options option missing=()

	mapfile -t options < <(options_of "$1")
	matches "${options[*]}" --help
	for option in "${options[@]}"; do
		[[ " ${4-} " == *" $option "* || $3 =~ [^[:alnum:]-]"$option"[^[:alnum:]-] ]] ||
			missing+=("$option")
	done
	((${#missing[@]} == 0)) || fail "not in $2: ${missing[*]}"
}

# The options that every command has stand in cgperf(1).
in_man_page()
{
	local page=Documentation/man/cgperf-$1.1.rst

	has_options "$1" "$page" "$(rst2man --strict "$page" | sed -E 's/\\f.|\\&/ /g; s/\\-/-/g')" \
		'-? --help --usage'
}

in_completion()
{
	has_options "$1" "the completion" " $(completions "$1" -) "
}

completes_arguments()
{
	equal "$(completions expo)" export
	equal "$(completions stat --gate ho)" honor
	equal "$(completions stat -e task-clock,page-f)" task-clock,page-faults
	equal "$(completions report -i VERSI)" VERSION
	equal "$(completions diff -s cgroup,sy)" cgroup,symbol
	equal "$(completions top --sort w)" wait
	equal "$(completions list tr)" tracepoint
	equal "$(completions stat --since y)" yesterday
	equal "$(completions log --history VERSI)" VERSION
}

helps_whatever_else_is_given()
{
	local help others

	help=$(cgperf "$1" --help)
	for others in '--history missing.db' '--since nonsense' '--nonsense 5' '-e nonsense' '-p 0' \
		      '--cgroup nonesuch' '-I 0' --timeout --metrics; do
		# shellcheck disable=SC2086
		equal "$(cgperf "$1" $others --help)" "$help"
		# shellcheck disable=SC2086
		equal "$(cgperf "$1" -h $others)" "$help"
	done
}

leaves_help_to_the_command()
{
	equal "$(cgperf stat -n -o /dev/null printf %s --help 2>/dev/null)" --help
	refuses 'cannot run in the past' \
		cgperf why --history selftests/host/support/history-1.db -- ls --help
	refuses 'takes' cgperf record -F 0 ls --help
	refuses 'takes' cgperf stalls --over x ls -h
}

commands=$(cgperf --help | sed -En 's/^  ([a-z]+) .*/\1/p')
check "--help lists the commands" matches "$commands" stat
for command in $commands; do
	check "every option of $command is in its man page" in_man_page "$command"
	check "every option of $command is completed" in_completion "$command"
	check "$command gives help whatever else is given" helps_whatever_else_is_given "$command"
done
check "--help after a command is that command's" leaves_help_to_the_command
check "commands and arguments are completed" completes_arguments
finish
