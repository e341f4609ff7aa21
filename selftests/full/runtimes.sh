#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Go, Node and Java, each in a container that has stopped by the time of the report.
# guest: -k 6.12 -c 2
# timeout: 1200

. selftests/tap.sh
. selftests/tool/support/recording.sh

SOURCES=$PWD/selftests/full/support/languages
export GOCACHE=$TMP/go

# contained COMMAND...: with a cgroup, pids and a /tmp of its own, which starts with $TMP/image
# shellcheck disable=SC2016
contained()
{
	cgroup_make box
	record -F 200 -g "${USER_CLOCK[@]}" --cgroup box --enter -- unshare -mpf --mount-proc sh -c \
		'cd "$0" && mount -t tmpfs none /tmp && mv ./* /tmp && cd /tmp && exec "$@"' \
		"$TMP/image" "$@"
	cgroup_remove box
	HOTTEST=$(cgperf report -i "$DATA" -j -s symbol | jq -rs '.[0].symbol')
}

go_program()
{
	go build -ldflags '-s -w' -o "$TMP/churn" "$SOURCES/churn.go"
	cp "$TMP/churn" "$TMP/image"
	contained ./churn 3000
	equal "$HOTTEST" main.churn
}

# A leaf has no frame, so its caller is missing from the stack.
locked_goroutine()
{
	local other='goexit;main\.(outside|churn)'

	record -F 200 -g "${USER_CLOCK[@]}" --gate only -- "$TMP/churn" 5000 unlocked
	profile
	echo "unlocked: $(samples "$other") of $(samples .) samples are another goroutine's"
	record -F 200 -g "${USER_CLOCK[@]}" --gate only -- "$TMP/churn" 5000 locked
	profile
	holds "$(samples main.churn)" '>' 20
	equal "$(samples "$other")" 0
}

node_program()
{
	cp "$SOURCES/churn.js" "$TMP/image"
	contained node --perf-basic-prof churn.js 5000
	matches "$HOTTEST" 'churn /tmp/churn.js'
}

java_program()
{
	javac -d "$TMP/image" "$SOURCES/Churn.java"
	contained java -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions \
		-XX:+DumpPerfMapAtExit Churn 8000
	profile
	holds "$(samples 'Churn.churn')" '>' 50
}

mkdir "$TMP/image"
check "a stripped Go program has its hot function by name" go_program
check "so has a Node program" node_program
check "and Java, which writes its map as it exits" java_program
check "a goroutine that is locked to its thread has the gate to itself" locked_goroutine
finish
