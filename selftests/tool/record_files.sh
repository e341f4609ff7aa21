#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What a recording holds, who can open it, and what is left of it after a mishap.
# timeout: 600
. selftests/tap.sh
. selftests/tool/support/recording.sh

TRACING=/sys/kernel/tracing

perf_opens_ours()
{
	echo earlier >"$DATA"
	record "${USER_CLOCK[@]}" -e page-faults:u -- "$PROFILED" split 30
	equal "$(<"$DATA.old")" earlier
	PROFILE=$(perf report -i "$DATA" --stdio -n --sort sym 2>"$TMP/errors")
	equal "$(<"$TMP/errors")" ''
	matches "$PROFILE" "event 'cpu-clock:u'.* [1-9][0-9]+ +\[\.\] heavy.*event 'page-faults:u'"
}

dwarf_finds_the_section()
{
	local inside

	record "${USER_CLOCK[@]}" --call-graph dwarf,1024 -- "$PROFILED" nested 120
	profile
	three_to_one 'section;leaf$' 'nested;leaf$'
	inside=$(samples 'section')
	profile --parent '^section$' -x
	equal "$(samples .)" "$inside"
	matches "$(perf script -i "$DATA" -F ip,sym --no-inline)" 'leaf[^a-z]+[0-9a-f]+ section'
}

# With a cache of its own, which cannot answer for another check's copy.
copy_load()
{
	export PERF_BUILDID_DIR=$TMP/cache.$BASHPID
	cp "$PROFILED" "$1"
}

another_mount_namespace()
{
	mkdir "$TMP/private"
	copy_load "$TMP/original"
	cp /bin/true "$TMP/private/app"
	hold unshare -m sh -c "mount -t tmpfs none $TMP/private &&
		mv $TMP/original $TMP/private/app && exec $TMP/private/app -w split 30"
	record "${USER_CLOCK[@]}" -p "$HELD" -- "${RELEASE[@]}"
	echo >&7
	wait "$HELD"
	profile
	holds "$(samples '^app;heavy$')" '>' 10
	equal "$(perf_samples -i "$DATA")" "$(samples 'heavy$')"
}

# Like a container, it has a /tmp and pids of its own, a program without a build id, and a JIT.
stopped_container()
{
	export PERF_BUILDID_DIR=$TMP/cache.$BASHPID
	# shellcheck disable=SC2016
	hold unshare -mpf sh -c 'exec 3<"$0" && mount -t tmpfs none /tmp && cat <&3 >/tmp/app &&
		chmod +x /tmp/app && exec /tmp/app' "$LOAD/jitted"
	record "${USER_CLOCK[@]}" -a -- "${RELEASE[@]}"
	echo >&7
	wait "$HELD"
	profile
	holds "$(samples '^app;ahead_of_time$')" '>' 10
	holds "$(samples '^app;just_in_time$')" '>' 10
	equal "$(perf script -i "$DATA" -F comm | grep -cw app)" "$(samples '^app;')"
}

deleted_before()
{
	copy_load "$TMP/deleted"
	hold "$TMP/deleted" -w split 30
	rm "$TMP/deleted"
	record "${USER_CLOCK[@]}" -p "$HELD" -- "${RELEASE[@]}"
	echo >&7
	wait "$HELD"
	profile
	holds "$(samples 'heavy$')" '>' 10
}

replaced_after()
{
	copy_load "$TMP/replaced"
	record "${USER_CLOCK[@]}" -- "$TMP/replaced" split 30
	cp "$BUILD/cgperf" "$TMP/replaced"
	profile
	holds "$(samples 'heavy$')" '>' 10
	rm -r "$PERF_BUILDID_DIR"
	lacks "$(cgperf report -i "$DATA" --sort dso,symbol)" 'replaced +(\[\.\] )?[a-z_]'
}

# On some kernels, an event with attr.build_id spoils the mappings of every other profiler.
# shellcheck disable=SC2016
probe_opened_events()
{
	echo 'p:opened perf_event_alloc mmap2=+40($arg1):b1@23/64 build_id=+40($arg1):b1@34/64' \
		>"$TRACING/kprobe_events"
}

kernel_is_not_asked_for_build_ids()
{
	trap 'echo 0 >$TRACING/events/kprobes/enable; : >$TRACING/kprobe_events' EXIT
	echo 1 >"$TRACING/events/kprobes/enable"
	record "${USER_CLOCK[@]}" -- true
	matches "$(<"$TRACING/trace")" 'mmap2=1 build_id=0'
	lacks "$(<"$TRACING/trace")" 'build_id=1'
}

# shellcheck disable=SC2016
mappings_get_build_ids()
{
	local id

	id=$(readelf -n "$PROFILED" | sed -n 's/.*Build ID: //p')
	mkdir "$TMP/box"
	copy_load "$TMP/brief"
	rm -f "$DATA"
	# The second program is gone before the recorder hears of it, and never was on the host.
	record "${USER_CLOCK[@]}" -- unshare -m sh -c '
		heard() { until grep -qas "$1" "$0/perf.data"; do :; done; }
		mount -t tmpfs none "$0/box" && mv "$0/brief" "$0/box" &&
		"$1" split 1 && heard libc.so &&
		kill -STOP $PPID && "$0/box/brief" split 1 && kill -CONT $PPID && heard box/brief
	' "$TMP" "$PROFILED"
	perf script -i "$DATA" --show-mmap-events -F comm >"$TMP/maps"
	grep "<$id>.*/profiled$" "$TMP/maps"
	grep "<$id>.*/box/brief$" "$TMP/maps"
}

opens_with_a_warning()
{
	profile 2>"$TMP/errors"
	matches "$(<"$TMP/errors")" 'cut short|not finished|unfinished'
	holds "$(samples 'heavy$')" '>' 10
	holds "$(perf_samples -i "$DATA")" '>' 10
}

killed()
{
	rm -f "$DATA"
	cgperf record "${USER_CLOCK[@]}" -o "$DATA" -- "$PROFILED" split 1000000 &
	wait_for has_grown 30000
	kill -KILL $!
	wait $! || :
	opens_with_a_warning
}

full_disk()
{
	local DATA=$TMP/small/perf.data

	mkdir "$TMP/small"
	mount -t tmpfs -o size=32k none "$TMP/small"
	trap 'umount "$TMP/small"' EXIT
	refuses 'No space left on device; it is cut short' \
		cgperf record "${USER_CLOCK[@]}" -o "$DATA" -- "$PROFILED" split 1000000
	opens_with_a_warning
}

full_cache()
{
	mkdir "$TMP/tiny"
	mount -t tmpfs -o size=8k tiny "$TMP/tiny"
	trap 'umount "$TMP/tiny"' EXIT
	PERF_BUILDID_DIR=$TMP/tiny record "${USER_CLOCK[@]}" "$PROFILED" split 10
	matches "$(<"$TMP/said")" 'cannot keep the sampled programs.*No space left'
}

bad_input()
{
	local start=(-- touch "$TMP/started")

	echo precious >"$DATA"
	refuses 'nothing to record' cgperf record -o "$DATA"
	refuses 'no-such-event' cgperf record -o "$DATA" -e no-such-event "${start[@]}"
	refuses 'cannot sample instructions' cgperf record -o "$DATA" -e instructions "${start[@]}"
	refuses 'one of them' cgperf record -o "$DATA" -F 10 -c 10 "${start[@]}"
	refuses 'takes fp, dwarf' cgperf record -o "$DATA" --call-graph lbr "${start[@]}"
	refuses 'cannot write /none/x' cgperf record --gate ignore -o /none/x "${start[@]}"
	refuses 'cannot run /none/x' cgperf record -o "$DATA" -- /none/x
	equal "$(echo "$DATA".??????)" "$DATA.??????"
	refuses 'no permission' setpriv --reuid 65534 cgperf record -a -o "$DATA" "${start[@]}"
	hold "$PROFILED" -w -i 30 split 1
	refuses 'needs [0-9]+ open files' \
		prlimit -n64 cgperf record -p "$HELD" -o "$DATA" "${start[@]}"
	[[ ! -e $TMP/started ]]
	equal "$(<"$DATA")" precious
}

check "perf report opens a recording of two events, and the old file is kept" perf_opens_ours
check "dwarf with --parent finds a section without frame pointers" dwarf_finds_the_section
check "a program in another mount namespace resolves after it is gone" another_mount_namespace
check "so do one without a build id and a JIT's code" stopped_container
check "a program that was deleted resolves" deleted_before
check "a program that was replaced resolves, and never from the new file" replaced_after
check "mappings get their build ids" mappings_get_build_ids
if probe_opened_events; then
	check "the kernel is not asked for them" kernel_is_not_asked_for_build_ids
else
	skip "the kernel is not asked for them" "it allows no kprobe event on perf's own code"
fi
check "a killed recording opens" killed
check "a full disk is reported, and the recording opens" full_disk
check "a full cache of programs is reported" full_cache
check "bad input is refused before the command starts" bad_input
finish
