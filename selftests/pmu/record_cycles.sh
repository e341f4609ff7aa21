#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
. selftests/tap.sh
. selftests/tool/support/recording.sh

cycles_by_default()
{
	record -- "$LOAD/profiled" split 80
	matches "$(<"$TMP/said")" 'samples of cycles'
	profile
	three_to_one 'heavy$' 'light$'
	lacks "$PROFILE" unknown
}

dwarf()
{
	record -e instructions:u --call-graph dwarf,1024 -- "$LOAD/profiled" nested 250
	profile
	three_to_one 'section;leaf$' 'nested;leaf$'
}

check "with a PMU, record samples cycles" cycles_by_default
check "arm64 stacks unwind" dwarf
finish
