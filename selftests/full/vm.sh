#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The other tests mean something only if scripts/vm tells a sick guest from a sound one.

. selftests/tap.sh

# ends_with STATUS REGEX VM_ARGUMENT...
ends_with()
{
	local output status=0

	output=$(scripts/vm "${@:3}" 2>&1) || status=$?
	matches "$output" "$2"
	equal "$status" "$1"
}

writes_only_where_allowed()
{
	mkdir "$TMP/open" "$TMP/shut"
	scripts/vm -w "$TMP/open" touch "$TMP"/{open,shut}/file
	equal "$(cd "$TMP" && echo ./*/file)" ./open/file
}

# shellcheck disable=SC2094
gives_a_shell()
{
	{ wait_for grep -qs 'bash-.*# ' "$TMP/screen"; echo 'tty; exit'; } |
		scripts/vm -t 120 >"$TMP/screen"
	matches "$(<"$TMP/screen")" /dev/hvc0
}

has_parallel_cpus()
{
	mkdir "$TMP/meeting"
	scripts/vm -c 2 -w "$TMP/meeting" sh -c \
		"cd $TMP/meeting && touch up && until [ -e seen ]; do sleep 0.1; done" &
	wait_for test -e "$TMP/meeting/up"
	pgrep -af "path=$TMP/meeting" >"$TMP/processes"
	touch "$TMP/meeting/seen"
	wait $!
	matches "$(<"$TMP/processes")" thread=multi
}

outlasts_an_aborted_boot()
{
	cat >"$TMP/qemu-system-x86_64" <<-END
	#!/bin/bash
	[[ \$* != *-monitor\ stdio* ]] || ! mkdir $TMP/aborted || kill -ABRT \$\$
	exec $(command -v qemu-system-x86_64) "\$@"
	END
	chmod +x "$TMP/qemu-system-x86_64"
	CGPERF_QEMU=$TMP ends_with 0 awake -c 1 echo awake
	test -d "$TMP/aborted"
}

check "the command's status and words come back" \
	ends_with 3 "a 'b" sh -c "sleep 1000 & echo \"\$0\" >&2; exit 3" "a 'b"
check "a crash is 122" ends_with 122 'sysrq triggered crash' sh -c 'echo c >/proc/sysrq-trigger'
check "a warning is 123" ends_with 123 'WARNING: test' sh -c 'echo "<4>WARNING: test" >/dev/kmsg'
check "the first warning is shown, however much follows" ends_with 123 'WARNING: 1[^0-9]' \
	sh -c "seq 300 | xargs -I % sh -c 'echo \"<4>WARNING: %\" >/dev/kmsg'"
known='<4>WARNING: asm/pgtable.h:1 at __change_page_attr_set_clr'
# shellcheck disable=SC2016
to_log=(sh -c 'for line; do echo "$line" >/dev/kmsg; done; echo logged' -)
check "the warning of a dirty read-only page is passed over" ends_with 0 logged \
	"${to_log[@]}" "$known" '<4>Call Trace:' '<4>end trace'
check "one after it is not" ends_with 123 'WARNING: test' \
	"${to_log[@]}" "$known" '<4>end trace' '<4>WARNING: test'
check "a hang is 124" ends_with 124 hung -t 10 sleep 1000
check "an unknown kernel is 125" ends_with 125 'neither a known name' -k nonesuch true
check "the guest writes only where it is allowed to" writes_only_where_allowed
check "each of the guest's CPUs has a thread of the host" has_parallel_cpus
if [[ $(qemu-system-x86_64 --version) =~ version\ [0-9]\. ]]; then
	CGPERF_QEMU=$(dirname "$(command -v qemu-system-x86_64)") \
		check "an older QEMU works, and the run says so" ends_with 0 'take turns' -c 2 true
else
	skip "an older QEMU works, and the run says so" "this machine has none"
fi
check "a boot in which QEMU aborts is made again" outlasts_an_aborted_boot
check "no command gives a shell" gives_a_shell
finish
