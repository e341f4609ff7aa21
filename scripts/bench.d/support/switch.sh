# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# For the parts that measure a context switch.

SOFTWARE_EVENTS=cpu-clock,page-faults,minor-faults,major-faults

# Where pipes land in memory moves a run by a few instructions, so figures are medians of three.
# shellcheck disable=SC2016
HANDOVERS=(sh -c '"$@" && "$@" && "$@"' - "$LOAD/handover")

# median COMMAND...: of the three figures that it prints
median()
{
	"$@" | sort -g | sed -n 2p
}

# handover CGROUP CGROUP [OBSERVER...]: instructions for a switch between the two. A batch is
# shorter than a tick, so the best has none.
handover()
{
	median "${@:3}" "${HANDOVERS[@]}" 100 "$CG/$1" "$CG/$2"
}

# added NAME BEFORE AFTER [OPERATOR TARGET]
added()
{
	figure "added: $1" "$([[ $2 && $3 ]] && calc "int($3 - $2 + 1000000.5) - 1000000")" \
		instructions "${@:4}"
}
