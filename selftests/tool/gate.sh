#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The prctl, labels from outside, processes, threads and regions. Page faults are the unit of work.
# timeout: 600

. selftests/tap.sh
. selftests/tool/support/counting.sh

# Starting a program takes a hundred faults or so.
about() { near "$1" $(($2 + 100)) 0 100; }

program=("$STEPS" faults=1000 disable faults=5000 enable faults=1000)
cgroup_make a
mkfifo "$TMP"/{ready,go}

honours_the_prctl()
{
	perf stat -x, -o "$TMP/perf" -e page-faults -- "${program[@]}"
	about "$(sed -n 's/,,page-faults.*//p' "$TMP/perf")" 7000
	count -e page-faults -- "${program[@]}"
	about "$(value page-faults)" 2000
	count -e task-clock -- "$STEPS" spin=100 disable spin=500 enable spin=100
	holds "$(value task-clock)" '>' 190
	holds "$(pick pcnt-left-out)" '>' 0
	near "$(pick event-runtime)" "$(value task-clock)e6" 0.1
	holds "$(awk "BEGIN { print $(value task-clock) / (100 / $(pick pcnt-left-out) - 1) }")" \
		'>' 490
}

second_observer_sees_all()
{
	count --cgroup a -e page-faults -- \
		cgperf stat -j -o "$TMP/gated" --cgroup a --enter --gate honor -e faults \
		"${program[@]}"
	about "$(value page-faults)" 7000
	mv "$TMP/gated" "$TMP/counts"
	about "$(value faults)" 2000
}

only_the_section()
{
	local section=("$STEPS" faults=1000 enable faults=500 disable faults=1000)

	matches "$(cgperf stat -e faults "${section[@]}" 2>&1)" '--gate only'
	count --gate only -e faults "${section[@]}"
	near "$(value faults)" 500 0 5
}

process_scope()
{
	local pool=("$STEPS" thread enable join faults=500 thread disable join faults=1000)

	count --gate only -e faults "${pool[@]}"
	holds "$(value faults)" '<' 50
	count --gate only --gate-scope process -e faults "${pool[@]}"
	near "$(value faults)" 500 0 50
}

children()
{
	count -e faults "$STEPS" faults=1000 fork faults=1000 disable faults=2000 join
	about "$(value faults)" 2000
	count -e faults --no-inherit "$STEPS" faults=1000 fork faults=1000 join
	about "$(value faults)" 1000
}

exited_threads()
{
	count -e faults --per-thread "$STEPS" thread name=one faults=1000 join \
		thread name=two faults=2000 join
	matches "$(<"$TMP/counts")" '"one-[0-9]+", "counter-value" : "10[0-9][0-9]\..*"removed"'
	matches "$(<"$TMP/counts")" '"two-[0-9]+", "counter-value" : "20[0-9][0-9]\.'
}

# attach OPTION WANTED STEP...: the steps come before the tool does
attach()
{
	"$STEPS" "${@:3}" "meet=$TMP/ready" "meet=$TMP/go" faults=1000 thread faults=2000 join &
	meet ready
	count_start "$1" $! -e faults
	meet go
	count_wait
	about "$(value faults)" "$2"
}

in_a_pid_namespace()
{
	unshare --pid --fork --mount-proc bash -c "
		$STEPS meet=$TMP/ready meet=$TMP/go faults=1000 & echo >$TMP/ready
		cgperf stat -j -o $TMP/counts -e faults --per-thread -p \$! -- \
			bash -c 'echo >$TMP/go; exec sleep 60'"
	about "$(value faults thread=steps-2)" 1000
}

# labelled_from_outside OPTION [NAME]
labelled_from_outside()
{
	local load

	cgroup_start a "$STEPS" "meet=$TMP/ready" "meet=$TMP/go" faults=4000 "meet=$TMP/ready" \
		"meet=$TMP/go" faults=1000
	load=$!
	meet ready
	cgperf disable "$1" "${2:-$load}"
	count_start -p "$load" -e faults
	meet go
	meet ready
	cgperf enable "$1" "${2:-$load}"
	meet go
	count_wait
	near "$(value faults)" 1000 0 50
}

# shellcheck disable=SC2016
labels_need_privilege()
{
	cp "$BUILD/cgperf" "$TMP/"
	setpriv --reuid=65534 bash -c 'exec "$0" disable -p $$' "$TMP/cgperf"
	refuses 'cannot disable 1: .*CAP_PERFMON' setpriv --reuid=65534 cgperf disable -p 1
	refuses 'name what to enable' cgperf enable
	refuses 'gate cannot be honoured.*CAP_PERFMON' \
		setpriv --reuid=65534 cgperf stat --gate honor true
}

regions()
{
	count --per-region --cgroup a --enter -e faults "$STEPS" faults=500 \
		begin=outer faults=1000 begin=inner faults=2000 end begin=inner end end \
		thread begin=outer faults=300 end join
	near "$(value faults region=outer)" 3300 0 30
	near "$(value faults region=outer/inner)" 2000 0 10
	equal "$(value calls region=outer) $(value calls region=outer/inner)" "2.000000 2.000000"
	count --per-region -e task-clock "$BUILD/examples/regions"
	near "$(value calls region=answer/compress)" 20 0
	holds "$(value task-clock region=answer)" '>' 195
	refuses "1 to 63 bytes and no '/'" "$STEPS" begin=a/b
	refuses 'in no region' "$STEPS" end
	long=begin=$(printf %063d 0)
	refuses 'over 255 bytes' "$STEPS" "$long" "$long" "$long" "$long" "$long"
}

regions_without_the_file()
{
	count --per-region -e faults unshare --mount sh -c \
		"mount -t proc -o subset=pid proc /proc && exec $STEPS begin=a faults=500 end"
	near "$(value faults region=a)" 500 0 10
}

regions_find_a_new_module()
{
	"$STEPS" begin=old end "meet=$TMP/ready" "meet=$TMP/go" begin=lost end naps=550 \
		begin=new faults=500 end &
	meet ready
	module_unload
	module_load
	count_start --per-region -p $! -e faults
	meet go
	count_wait
	near "$(value faults region=new)" 500 0 10
}

lender_keeps_counting()
{
	near "$("$LOAD/lender")" 1000 0 5
}

without_kprobes()
{
	module_load prctl=0
	refuses 'gate cannot be honoured.*KPROBES' cgperf stat --gate honor true
}

without_the_module()
{
	count --per-thread -e faults "${program[@]}"
	about "$(value faults)" 7000
	matches "$(pick thread)" '^steps-[0-9]+$'
	refuses 'gate cannot be honoured.*not loaded' cgperf stat --gate honor true
	refuses 'not loaded' cgperf stat --per-region true
	refuses 'not loaded' cgperf disable -p $$
}

check "a disabled section is left out, where perf counts it" honours_the_prctl
check "a second observer sees a disabled task in full" second_observer_sees_all
check "--gate only is suggested, and counts the section alone" only_the_section
check "--gate-scope process lets one thread speak for all" process_scope
check "a command is counted with its children, or without" children
check "--per-thread keeps threads that have exited" exited_threads
check "-p has the threads to come, and ends with the process" attach -p 3000
check "-t has that thread alone" attach -t 1000
check "-p counts a process whose main thread has exited" attach -p 3000 leave
check "-p takes and shows the numbers of a pid namespace" in_a_pid_namespace
check "a thread is labelled from outside" labelled_from_outside -t
check "a process is labelled from outside" labelled_from_outside -p
check "only one's own process is labelled without privilege" labels_need_privilege
check "regions nest, and have calls and counts" regions
check "regions work where procfs hides the module's file" regions_without_the_file
check "regions neither hold the module nor miss a new one" regions_find_a_new_module
check "the prctl leaves a program's own lent counters running" lender_keeps_counting
check "a cgroup is labelled from outside" labelled_from_outside --cgroup a
module_unload
check "stock: the gate is refused, not ignored" without_the_module
check "stock: -p counts a process whose main thread has exited" attach -p 3000 leave
check "without kprobes, the gate is refused and the cause named" without_kprobes
finish
