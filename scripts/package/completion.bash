# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2207
#
# Bash completion for cgperf. Commands and options are those that the tool's --help shows.

# Prints "OPTION", or "OPTION=KIND" if it takes an argument, for each option of a command.
_cgperf_options()
{
	"$1" "$2" --help 2>/dev/null | sed -En '
		s/^  (-[^ ]), (--[^ =[]+)(=[A-Z]+)?.*/\1\3 \2\3/p
		s/^      (--[^ =[]+)(=[A-Z]+)?.*/\1\2/p
		s/^  (-[^ ]) ([A-Z]+).*/\1=\2/p
		s/^  (-[^ ])  .*/\1/p' | tr ' ' '\n'
}

# Completes the last item of a list with commas, from the lines of standard input.
_cgperf_item()
{
	local last=${cur##*,} line

	while IFS= read -r line; do
		[[ $line != "$last"* ]] || COMPREPLY+=("${cur%"$last"}$(printf %q "$line")")
	done
}

_cgperf_cgroups()
{
	local mount last=${cur##*,} root=

	[[ $last != /* ]] || root=/ last=${last#/}
	mount=$(findmnt -nft cgroup2 -o TARGET) || return
	compopt -o nospace 2>/dev/null
	_cgperf_item < <(cd "$mount" && compgen -d -P "$root" -- "$last")
}

_cgperf_sort_keys()
{
	if [[ $1 == top ]]; then
		echo name cpu wait p99 throttled {,voluntary-,involuntary-}switches \
			{user,system}_time {cpu,memory,io}-stall ipc memory replies \
			{irq,steal,stopped,unanswered}-time {disk,memory,kernel,lock,reply}-wait-time
	else
		echo cgroup comm pid tid cpu region dso symbol parent
	fi
}

# _cgperf_argument TOOL OPTION=KIND
_cgperf_argument()
{
	case $2 in
	*=FILE)		_filedir ;;
	*=PID | *=TID)	_cgperf_item < <(ps -eo pid= | tr -d ' ') ;;
	-e=* | --event=*)
		_cgperf_item < <("$1" list -j hardware software cache pmu 2>/dev/null |
				 sed -En 's/.*"event": "([^"]*)".*/\1/p') ;;
	-G=* | --cgroup=* | --for-each-cgroup=*)
		_cgperf_cgroups ;;
	--gate=*)	_cgperf_item < <(printf '%s\n' ignore honor only) ;;
	--gate-scope=*)	_cgperf_item < <(printf '%s\n' thread process) ;;
	--weight=*)	_cgperf_item < <(printf '%s\n' samples period) ;;
	--percentage=*)	_cgperf_item < <(printf '%s\n' absolute relative) ;;
	--call-graph=*)	_cgperf_item < <(printf '%s\n' fp dwarf) ;;
	--view=*)	_cgperf_item < <(printf '%s\n' tree cpus processes functions) ;;
	--since=* | --until=* | --against=*)
		_cgperf_item < <(printf '%s\n' now today yesterday) ;;
	-s=KEY | --sort=KEY)
		_cgperf_item < <(_cgperf_sort_keys "${words[1]}" | tr ' ' '\n') ;;
	esac
}

_cgperf()
{
	local cur prev words cword options option i

	_init_completion -s || return
	if ((cword == 1)); then
		options=$("$1" --help 2>/dev/null | sed -En 's/^  ([a-z]+) .*/\1/p')
		COMPREPLY=($(compgen -W "$options --help --version" -- "$cur"))
		return
	fi
	for ((i = 2; i < cword; i++)); do
		[[ ${words[i]} != -- ]] || { _command_offset $((i + 1)); return; }
	done
	mapfile -t options < <(_cgperf_options "$1" "${words[1]}")
	for option in "${options[@]}"; do
		[[ $option != "$prev="* ]] || { _cgperf_argument "$1" "$option"; return; }
	done
	[[ $cur == -* ]] || case ${words[1]} in
	diff)	_filedir; return ;;
	why | size)
		_cgperf_cgroups; return ;;
	list)	_cgperf_item < <(printf '%s\n' hardware software cache pmu tracepoint vendor)
		return ;;
	esac
	for option in "${options[@]%%=*}"; do
		[[ $option != "$cur"* ]] || COMPREPLY+=("$option")
	done
}

complete -F _cgperf cgperf
