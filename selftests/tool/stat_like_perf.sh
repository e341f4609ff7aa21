#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The same command lines through perf and cgperf, with the module and without.
. selftests/tap.sh
. selftests/tool/support/stat.sh

# perf counts nothing for a target that does not run. So the tools run in the cgroups that they
# watch, and the process that they watch has to answer a question.
cgroup_make foo/bar
echo $$ >"$CG/foo/bar/cgroup.procs"
taskset -pc 1 $$ >/dev/null
mkfifo "$TMP"/{question,answer}
exec 6<>"$TMP/question" 7<>"$TMP/answer"
cat <&6 >&7 &

# Numbers become their format, and the keys and the prefixes of rates that may differ are dropped.
shape()
{
	sed -E '/^(#.*|Events (en|dis)abled|.*: Terminated|cgperf: .*|)$/d
		s/, "source" : .*/}/; s/ "counters" : [0-9]+,//; s|[KMG]/sec|/sec|
		s/(^|[ ,;"])[0-9]+([.,;]|$)/\1N\2/g; s/(^|[ ,;"])[0-9]+([.,;]|$)/\1N\2/g
		:digit; s/(N\.d*)[0-9]/\1d/; t digit'
}

# outcome TOOL WORDS: the status, and the shape of each stream and of the output file
outcome()
{
	local status=0

	: >"$OUT"
	eval "$1 stat $2" >"$TMP/stdout" 2>"$TMP/stderr" || status=$?
	echo "status $status"
	shape <<<"$(<"$TMP/stdout")"$'\nstderr\n'"$(<"$TMP/stderr")"$'\nfile\n'"$(<"$OUT")"
}

lines=(
	"-x, sh -c 'echo out; exit 3'"
	"-j -r 2 -e task-clock,faults,cycles true"
	"-x';' -d -r 2 -e task-clock -o $OUT --append true"
	"-x, --log-fd 1 -a --timeout 100"
	"-x, -a -e cpu-clock,cs -G foo,foo/bar --timeout 100"
	"-j -a -e cpu-clock -G foo -C 1 -A --timeout 100"
	"-x, -a -e cpu-clock,faults --for-each-cgroup '^f' --timeout 100 -C 1 -A"
	"-x, -a -e cpu-clock,faults -A -I 50 --interval-count 2 --summary"
	"-j -a -e cpu-clock --per-core -I 50 --interval-count 1 --summary"
	"-x, -a -e cpu-clock,faults --per-socket --timeout 100"
	"-j -a -e cpu-clock --per-node --timeout 100"
	"-x, -e task-clock,faults -p $! --per-thread sh -c 'echo >&6; read a <&7'"
	"-x, -e task-clock -D -1 true"
	"-x, -e cpu-clock -C 1 --timeout 100 sleep 100"
)
wanted=()
for line in "${lines[@]}"; do
	wanted+=("$(outcome "$OLDEST_PERF" "$line")")
done

agrees()
{
	equal "$(outcome cgperf "${lines[$1]}")" "${wanted[$1]}"
}

for source in module stock; do
	for i in "${!lines[@]}"; do
		check "$source: ${lines[i]//$OUT/FILE}" agrees "$i"
	done
	module_unload
done
finish
