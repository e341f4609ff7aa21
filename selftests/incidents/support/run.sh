#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# run.sh INCIDENT...: plays those scripts in a guest, beside one logger, and then asks the history
# about each. What each left is copied to a folder of its name in $RESULTS.

. selftests/guest.sh
need_guest

export LC_ALL=C
SCRATCH=/run/incidents
HISTORY=$SCRATCH/history.db

# The programs are copied to where any user can run them, and where they need not be read again.
set_up()
{
	mkdir -p "$SCRATCH/bin"
	mkfifo "$SCRATCH/silence"
	: >"$SCRATCH/played"
	cp "$BUILD/cgperf" "$LOAD"/{worker,distant} "$SCRATCH/bin"
	PATH=$SCRATCH/bin:$PATH
	taskset -pc 0 $$ >/dev/null
	# Otherwise the kernel's workers would be neighbours of the loads.
	echo 1 >/sys/devices/virtual/workqueue/cpumask
	module_load
	echo '+cpu +cpuset +memory +io +pids' >"$CG/cgroup.subtree_control"
	setpriv --reuid=65534 cgperf why --timeout 200ms &>/dev/null
	timeout 60 sh -c 'chrt -f 1 sqlite3 :memory: "SELECT 1"' >/dev/null
}

# play_one FILE
play_one()
{
	local start=$SECONDS

	INCIDENT=${1##*/} INCIDENT=${INCIDENT%.sh} HERE=$SCRATCH/$INCIDENT
	mkdir "$HERE" "$RESULTS/$INCIDENT"
	(
		set -e
		# shellcheck source=/dev/null
		. "$1"
	) 2>>"$HERE/errors"
	echo "played $INCIDENT in $((SECONDS - start)) s"
}

# ask_history INCIDENT VICTIM BEGAN ENDED: over ten times its length, all of which was logged
ask_history()
{
	local length=$((10 * ($4 - $3 + 1))) since

	since=$((($3 + $4 - length) / 2))
	((since + length <= last_logged)) || since=$((last_logged - length))
	((since >= first_logged)) || since=$first_logged
	cgperf why -j "$2" --history "$HISTORY" --since "@$since" --until "@$((since + length))" \
		>"$SCRATCH/$1/history" 2>>"$SCRATCH/$1/errors"
}

# A run of few incidents has to wait until the history is ten times as long as the longest.
finish_history()
{
	local began ended enough=$((EPOCHSECONDS + 2))

	while read -r _ _ began ended; do
		ended=$((first_logged + 10 * (ended - began + 1)))
		((ended <= enough)) || enough=$ended
	done <"$SCRATCH/played"
	sleep $((enough - EPOCHSECONDS))
	last_logged=$EPOCHSECONDS
	kill "$logger"
	wait "$logger"
}

set_up
cgperf log -I 1s --history "$HISTORY" &
logger=$!
wait_for test -s "$HISTORY" || exit
first_logged=$((EPOCHSECONDS + 1))
sleep 1
for file; do
	play_one "$file"
	find "$HERE" -maxdepth 1 -type f ! -name 'output.*' -exec cp -t "$RESULTS/$INCIDENT" {} +
done
finish_history
while read -r name victim began ended; do
	ask_history "$name" "$victim" "$began" "$ended"
	cp "$SCRATCH/$name"/{history,errors} "$RESULTS/$name"
done <"$SCRATCH/played"
cp "$HISTORY" "$RESULTS"
