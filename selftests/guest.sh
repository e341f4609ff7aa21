# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Cgroups, the module and waiting, for tests and benchmarks. scripts/test and scripts/bench
# set $BUILD, the output folder, and $MODULE, the module for the running kernel.

CG=/sys/fs/cgroup LOAD=$BUILD/selftests/load
PATH=$BUILD:${PERF_FOLDER:+$PERF_FOLDER:}$PATH

in_guest()
{
	[[ -e /run/vm/job ]]
}

need_guest()
{
	in_guest && return
	echo "${FUNCNAME[1]} changes the running kernel: use scripts/test or scripts/vm" >&2
	exit 1
}

# Every limit on a wait is a multiple of $PATIENCE: a guest that counts instructions skips a minute
# of its own time while the host reads one file.
WAIT_SECONDS=$((120 * ${PATIENCE:-1}))

# wait_for COMMAND...: repeats it until it succeeds
wait_for()
{
	local deadline=$((SECONDS + WAIT_SECONDS))

	until "$@"; do
		((SECONDS < deadline)) || { echo "waited in vain for: $*" >&2; return 1; }
		sleep 0.05
	done
}

# wait_to_read OPTION...: reads into $REPLY, with those options of bash's read
wait_to_read()
{
	read -r -t "$WAIT_SECONDS" "$@" || { echo "waited in vain for: read $*" >&2; return 1; }
}

module_load()
{
	need_guest
	[[ -d /sys/module/cgperf ]] || insmod "$MODULE" "$@"
}

module_unload()
{
	need_guest
	[[ ! -d /sys/module/cgperf ]] || wait_for rmmod cgperf 2>/dev/null
}

# load_modules PATH...: such as drivers/net/tun; what a kernel has built in is passed over
load_modules()
{
	local driver file name

	need_guest
	for driver; do
		file=("$KERNEL_MODULES/kernel/$driver".ko*) name=${driver##*/}
		[[ -d /sys/module/$name || ! -e ${file[0]} ]] || /run/busybox insmod "${file[0]}"
	done
}

# cgroup_make NAME...
cgroup_make()
{
	need_guest
	mkdir -p "${@/#/$CG/}"
}

# cgroup_run NAME COMMAND...
cgroup_run()
{
	need_guest
	(echo 0 >"$CG/$1/cgroup.procs" && exec "${@:2}")
}

# cgroup_start NAME COMMAND...: in the background; when this returns, $! is in the cgroup
cgroup_start()
{
	need_guest
	(echo 0 >"$CG/$1/cgroup.procs" && exec "${@:2}") &
	echo $! 2>/dev/null >"$CG/$1/cgroup.procs" || :
}

# cgroup_stat NAME KEY: a figure from cpu.stat, such as usage_usec
cgroup_stat()
{
	local key value

	while read -r key value; do
		[[ $key != "$2" ]] || { echo "$value"; return; }
	done <"$CG/$1/cpu.stat"
	return 1
}

cgroup_is_empty()
{
	[[ $(<"$CG/$1/cgroup.events") == *'populated 0'* ]]
}

# For kernels without cgroup.kill. Succeeds once nothing is left.
cgroup_kill_each()
{
	local pids

	mapfile -t pids < <(find "$CG/$1" -name cgroup.procs -execdir cat {} + 2>/dev/null)
	kill -KILL "${pids[@]}" 2>/dev/null || :
	cgroup_is_empty "$1"
}

# cgroup_kill NAME: ends all that runs in and below it
cgroup_kill()
{
	need_guest
	cgroup_is_empty "$1" && return
	[[ -e $CG/$1/cgroup.kill ]] || { wait_for cgroup_kill_each "$1"; return; }
	echo 1 >"$CG/$1/cgroup.kill"
	wait_for cgroup_is_empty "$1"
}

# cgroup_remove NAME...: with all that is in and below them
cgroup_remove()
{
	local name

	for name; do
		cgroup_kill "$name"
	done
	find "${@/#/$CG/}" -type d -delete
}
