#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
. selftests/tap.sh
. selftests/tool/support/guide.sh

instructions_per_cycle()
{
	task "Every cgroup's instructions per cycle"
	matches "$OUTPUT" $'IPC.*web[^\n]* [0-9]\\.[0-9]+'
}

check "the guide's command shows instructions per cycle" instructions_per_cycle
finish
