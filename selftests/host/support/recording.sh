# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Writes a recording in pipe format to standard output, record by record, so that a test knows
# its exact contents. Records take their pid, tid, cpu, cgroup, time and period from these:

pid=100 tid='' cpu=0 cgroup=0 time=0 period=1
KERNEL=1 USER=2 mode=$USER

# put BYTES NUMBER...: appends numbers of that size to the record that is being made
put()
{
	local size=$1 number byte

	for number in "${@:2}"; do
		for ((byte = 0; byte < size; byte++)); do
			printf -v body '%s\\x%02x' "$body" $((number >> 8 * byte & 255))
		done
	done
}

put_name()
{
	local LC_ALL=C i

	for ((i = 0; i < ${#1}; i++)); do
		put 1 "$(printf %d "'${1:i:1}")"
	done
	put $((8 - ${#1} % 8)) 0
}

# emit TYPE MISC
emit()
{
	local rest=$body

	body=
	put 4 "$1"
	put 2 "$2" $((8 + ${#rest} / 4))
	printf %b "$body$rest"
	body=
}

put_identity()
{
	put 4 "$pid" "${tid:-$pid}"
	put 8 "$time" "$cpu"
}

# begin [TYPE CONFIG [FIELDS [BRANCH_TYPE]]]: one event, by default cpu-clock, with IP, TID, TIME,
# CALLCHAIN, CPU, PERIOD, CGROUP and those further fields
# shellcheck disable=SC2120
begin()
{
	printf 'PERFILE2\x10\0\0\0\0\0\0\0'
	body=
	put 4 "${1:-1}" $((${4+1}0 ? 104 : 64))
	put 8 "${2:-0}" 1 $((0x2001a7 | ${3:-0})) 0 $((1 << 18)) 0 0
	[[ -z ${4-} ]] || put 8 0 "$4" 0 0 1
	put 8 1
	emit 64 0
}

# comm NAME [MISC]
comm()
{
	put 4 "$pid" "${tid:-$pid}"
	put_name "$1"
	put_identity
	emit 3 "${2:-0}"
}

# execs NAME
execs()
{
	comm "$1" $((1 << 13))
}

# forked_by PID [TID]
forked_by()
{
	put 4 "$pid" "$1" "${tid:-$pid}" "${2:-$1}"
	put 8 "$time"
	put_identity
	emit 7 0
}

exits()
{
	put 4 "$pid" 1 "${tid:-$pid}" 1
	put 8 "$time"
	put_identity
	emit 4 0
}

# map START LENGTH PGOFF NAME [BUILD_ID]: without an id, a file is known by its inode
map()
{
	local misc=$mode i major=0 minor=0 inode=0

	put 4 "$pid" "${tid:-$pid}"
	put 8 "$1" "$2" "$3"
	if [[ ${5-} ]]; then
		misc=$((mode | 1 << 14))
		put 4 20
		for ((i = 0; i < 40; i += 2)); do
			put 1 "0x${5:i:2}"
		done
	else
		[[ ! -f $4 ]] || read -r major minor inode < <(stat -Lc '%Hd %Ld %i' "$4")
		put 4 "$major" "$minor"
		put 8 "$inode" 0
	fi
	put 4 5 2
	put_name "$4"
	put_identity
	emit 10 $misc
}

# names_cgroup PATH
names_cgroup()
{
	put 8 "$cgroup"
	put_name "$1"
	put_identity
	emit 19 0
}

# sample COUNT ADDRESS [CALLER...]
sample()
{
	local record left

	put 8 "$2"
	put_identity
	put 8 "$period" $# $((mode == KERNEL ? -128 : -512)) "${@:2}" "$cgroup"
	record=$body
	for ((left = $1; left > 0; left--)); do
		body=$record
		emit 9 $mode
	done
}

# names_event NAME
names_event()
{
	put 8 2 1
	put_name "$1"
	emit 78 0
}

# lost COUNT
lost()
{
	put 8 1 "$1"
	put_identity
	emit 2 0
}

round()
{
	emit 68 0
}

# compiled NAME...: has a JIT put the Nth name at 0xN000 in this process
compiled()
{
	local name number=0

	for name; do
		printf '%x 100 %s\n' $((++number << 12)) "$name"
	done >"/tmp/perf-$pid.map"
	map 0x1000 0x100000 0 //anon
}

# No process has such a number, so nobody else has its map file.
JIT_PID=$((10000000 + $$))
