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

# finds_lockdown KEY [COMMANDS]: on a machine that the commands have set up. A real lockdown lasts
# until the next boot, so a file stands in for it.
finds_lockdown()
{
	finds "problem +lockdown.*mokutil --import $1" unshare -m sh -ec "
		mount -t tmpfs none $SECURITY
		echo 'none [integrity] confidentiality' >$SECURITY/lockdown
		${2-}
		exec cgperf \$0"
}

SECURITY=/sys/kernel/security
[[ -e $SECURITY/lockdown ]] || mount -t securityfs none $SECURITY
check "a sound machine passes" passes_a_sound_machine
check "missing privilege is found" finds_missing_privilege
check "a missing mount is found" finds_missing_mount
check "a module that cannot see the prctl is found" finds_missing_kprobes
check "a missing module is found" finds_missing_module
check "lockdown is named as a cause" finds_lockdown /var/lib/dkms/mok.pub
check "with Ubuntu's key on Ubuntu" finds_lockdown /var/lib/shim-signed/mok/MOK.der \
	"echo ID=ubuntu >$TMP/system; mount -B $TMP/system /etc/os-release"
check "or the one that DKMS was given" finds_lockdown /root/my.der \
	"mkdir -p /etc/dkms; mount -t tmpfs none /etc/dkms
	 echo mok_certificate=/root/my.der >/etc/dkms/framework.conf"
finish
