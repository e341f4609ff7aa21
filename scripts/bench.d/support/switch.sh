# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# For the parts that measure a context switch.

SOFTWARE_EVENTS=cpu-clock,page-faults,minor-faults,major-faults

# handover CGROUP CGROUP [OBSERVER...]: instructions for a switch between the two.
# A batch is shorter than a tick, so the best one has none.
handover()
{
	"${@:3}" "$LOAD/handover" 100 "$CG/$1" "$CG/$2"
}

# added NAME BEFORE AFTER [OPERATOR TARGET]
added()
{
	figure "added: $1" "$([[ $2 && $3 ]] && calc "int($3 - $2 + 1000000.5) - 1000000")" \
		instructions "${@:4}"
}
