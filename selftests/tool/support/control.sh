# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Steers a cgperf stat in the background through --control.

# control_start ARGUMENT...: starts it, as $!. It is counting once it has answered a command.
control_start()
{
	rm -f "$TMP"/{control,ack}
	mkfifo "$TMP"/{control,ack}
	exec {control}<>"$TMP/control" {ack}<>"$TMP/ack"
	cgperf stat --control "fifo:$TMP/control,$TMP/ack" "$@" {control}>&- {ack}>&- &
}

# control_tell enable | disable | ping
control_tell()
{
	echo "$1" >&"$control"
	wait_to_read -d '' -u "$ack"
	[[ $REPLY == $'ack\n' ]]
}
