# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What incidents stage their cgroups and loads with. $HERE is the incident's folder for files.
#
# The name "web" stands for the cgroup /INCIDENT-web, so that no two incidents share a cgroup in
# the history. A name that begins with a slash stands for itself.
#
# Loads run on CPU 1, or on those that ON names: "ON=0 work web cpu=1000". cgperf runs on CPU 0.

. selftests/guest.sh
need_guest

ALL_CPUS=0-$((CPUS - 1))
made=() in_root=() at_end=()
outputs=0

# resolve NAME: sets $path to the cgroup's path
resolve()
{
	path=$1
	[[ $1 == /* ]] || path=/$INCIDENT-$1
}

# sleep SECONDS: also for wait_for. To start sleep(1) is dear under emulation.
sleep()
{
	read -rt "$1" <>"$SCRATCH/silence" || :
}

# make_cgroup NAME: with its ancestors, which give it every controller; sets $path
make_cgroup()
{
	local part parts folder=

	resolve "$1"
	IFS=/ read -ra parts <<<"${path#/}"
	for part in "${parts[@]}"; do
		if [[ ! -d $CG$folder/$part ]]; then
			echo '+cpu +cpuset +memory +io +pids' >"$CG$folder/cgroup.subtree_control"
			cgroup_make "$folder/$part"
			made+=("$folder/$part")
		fi
		folder+=/$part
	done
}

# put NAME FILE VALUE: writes to a file of the cgroup
put()
{
	make_cgroup "$1"
	echo "$3" >"$CG$path/$2"
}

# start NAME COMMAND...: in the background, as process $!; its output goes to the file $output
start()
{
	make_cgroup "$1"
	output=$HERE/output.$((++outputs))
	: >"$output"
	if [[ $2 == worker ]]; then shift 2; else set -- -- "${@:2}"; fi
	worker "cpus=${ON:-1}" "cgroup=$CG$path" "$@" >>"$output" 2>>"$HERE/errors" &
	disown
	[[ $path != / ]] || in_root+=($!)
}

# has_printed [BYTES]: whether the load that was started last has printed so much
has_printed()
{
	local text

	read -rN "${1:-1}" text <"$output"
}

# work NAME STEP...: starts selftests/load/worker, and waits for its first round
work()
{
	start "$1" worker "${@:2}"
	wait_for has_printed
}

# Makes the load that was started last the one whose throughput is measured.
measure_it()
{
	meter=$output
}

# measured NAME STEP...: a worker whose throughput is measured
measured()
{
	work "$@"
	measure_it
}

# hog NAME [OPTION...]
hog()
{
	work "$1" name=hog "${@:2}" cpu=1000
}

# stop NAME: kills what runs there
stop()
{
	resolve "$1"
	cgroup_kill "$path"
}

# Puts a whole interval of the history between a load's start, which has waits of its own, and the
# fault.
settle()
{
	sleep 1.5
}

# warm PROGRAM ARGUMENT...: reads it from the host now, so that no incident waits for that
warm()
{
	cat "$(command -v "$1")" >/dev/null
	"$@" &>/dev/null || :
}

# afterwards 'COMMAND': runs when the incident's processes have gone
afterwards()
{
	at_end+=("$1")
}

kill_loads()
{
	local cgroup

	((${#in_root[@]} == 0)) || kill -KILL "${in_root[@]}" 2>/dev/null || :
	in_root=()
	for cgroup in "${made[@]}"; do
		echo 1 2>/dev/null >"$CG$cgroup/cgroup.kill" || cgroup_kill_each "$cgroup" || :
	done
	# A process needs CPU time to exit.
	for cgroup in "${made[@]}"; do
		echo max >"$CG$cgroup/cpu.max"
	done
	for cgroup in "${made[@]}"; do
		cgroup_kill "$cgroup"
	done
}

clear_stage()
{
	local i command

	kill_loads
	for command in "${at_end[@]}"; do
		eval "$command"
	done
	for ((i = ${#made[@]} - 1; i >= 0; i--)); do
		rmdir "$CG${made[i]}"
	done
}
