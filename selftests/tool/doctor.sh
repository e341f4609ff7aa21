#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# cgperf doctor finds each fault that can be made in a guest, and says what to type.
. selftests/tap.sh

# finds REGEX COMMAND...
finds()
{
	local report status=0

	report=$("${@:2}" doctor) || status=$?
	equal "$status" 1
	matches "$report" "$1"
}

passes_a_sound_machine()
{
	local report topic

	report=$(cgperf doctor)
	for topic in module version privileges perf_event_paranoid cgroups kprobes lockdown; do
		matches "$report" "ok +$topic "
	done
	matches "$report" 'note +PMU +none'
}

finds_missing_privilege()
{
	cp "$BUILD/cgperf" "$TMP/"
	finds 'problem +privileges.*-> sudo.*problem +perf_event_paranoid.*-> sudo sysctl' \
		setpriv --reuid 65534 --regid 65534 --clear-groups "$TMP/cgperf"
	finds 'problem +privileges +in a user namespace' unshare -Ur cgperf
}

finds_missing_mount()
{
	finds 'problem +cgroups.*-> sudo mount' unshare -m sh -c "umount -l $CG && exec cgperf \$0"
}

finds_missing_kprobes()
{
	module_unload
	module_load prctl=0
	finds 'problem +kprobes.*-> load' cgperf
}

finds_missing_module()
{
	module_unload
	finds 'problem +module.*-> sudo modprobe cgperf' cgperf
}

# A real lockdown lasts until the next boot, so a file stands in for it.
finds_lockdown()
{
	finds 'problem +lockdown.*mokutil' unshare -m sh -c "mount -t tmpfs none $SECURITY &&
		echo 'none [integrity] confidentiality' >$SECURITY/lockdown && exec cgperf \$0"
}

SECURITY=/sys/kernel/security
[[ -e $SECURITY/lockdown ]] || mount -t securityfs none $SECURITY
check "a sound machine passes" passes_a_sound_machine
check "missing privilege is found" finds_missing_privilege
check "a missing mount is found" finds_missing_mount
check "a module that cannot see the prctl is found" finds_missing_kprobes
check "a missing module is found" finds_missing_module
check "lockdown is named as a cause" finds_lockdown
finish
