#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Cgroups are found by every name that they go by, and names stay text.
# timeout: 600
. selftests/tap.sh
. selftests/tool/support/stat.sh

COUNT=(cgperf stat -e task-clock --timeout 1 --log-fd 1)

# paths NAME,...: what they stand for, one a line
paths()
{
	"${COUNT[@]}" -j --cgroup "$1" | jq -r '."cgroup-path"'
}

spellings_are_one_cgroup()
{
	cgroup_make foo/x
	equal "$(paths "foo,/foo,foo/,$CG/foo,foo/x/..")" /foo
}

bad_names_are_explained()
{
	refuses "no such cgroup.*'fooo'; did you mean 'foo'" \
		cgperf stat --cgroup fooo touch "$TMP/ran"
	refuses "'/etc' is not a cgroup" cgperf stat --cgroup /etc touch "$TMP/ran"
	refuses 'is not a cgroup' cgperf stat --cgroup foo/cgroup.procs touch "$TMP/ran"
	refuses 'is not a cgroup' cgperf stat --cgroup ../.. touch "$TMP/ran"
	[[ ! -e $TMP/ran ]]
}

odd_names_stay_text()
{
	local names=('a\x2db.slice' 'a b' 'a,b' 'a"b' 'é' $'a\e[31mb' $'a\xffb') table
	local options=("${names[@]/#/--cgroup=}")

	cgroup_make "${names[@]}"
	equal "$("${COUNT[@]}" -j "${options[@]}" | jq -r .cgroup)" \
		"$(printf '%s\n' "${names[@]:0:6}" 'a\xffb')"
	equal "$("${COUNT[@]}" -x, "${options[@]}" | sed 's/.*task-clock,//; s/,0,100.00.*//')" \
		"$(printf '%s\n' 'a\x2db.slice' 'a b' '"a,b"' '"a""b"' é 'a\x1b[31mb' 'a\xffb')"
	table=$("${COUNT[@]}" --tree)
	matches "$table" 'a\\x1b\[31mb'
	lacks "$table" $'[\e\xff]'
	equal "$(paths 'foo,a\,b')" $'/foo\n/a,b'
	refuses 'x1b\[32m' cgperf stat --cgroup $'\e[32m'
}

thread_names_stay_text()
{
	local command=$TMP/$'t,"\e'

	ln -s /bin/true "$command"
	matches "$(cgperf stat -x, --log-fd 1 -e cs --per-thread "$command")" '^"t,""\\x1b-[0-9]+",'
	lacks "$(cgperf stat --log-fd 1 -e cs --per-thread "$command")" $'\e'
}

id_of()
{
	printf '%s%060d' "$1" 0
}

# layout NAME PATH
layout()
{
	mkdir -p "$CG/$2"
	names+=("$1") wanted+=("/$2")
}

every_layout_is_named()
{
	local names=() wanted=() table name store=/var/lib/containers/storage/overlay-containers
	local uid=12345678-9abc-def0-1234-56789abcdef
	local burstable=kubepods.slice/kubepods-burstable.slice
	local pod=$burstable/kubepods-burstable-pod${uid//-/_}

	mount -t tmpfs none /var/lib
	mount -t tmpfs none /var/log
	mkdir -p /var/lib/docker/containers/{"$(id_of d0c1)","$(id_of d0c2)"} "$store" \
		/var/log/{containers,pods/{shop_cart_"$uid"1,shop_till_"$uid"2,mall_door_"$uid"3}}
	echo '{"Name": "/web", "Limit": 18446744073709551615}' \
		>"/var/lib/docker/containers/$(id_of d0c1)/config.v2.json"
	echo '{"Name": "/db"}' >"/var/lib/docker/containers/$(id_of d0c2)/config.v2.json"
	printf '[{"id": "%s", "names": ["cache"]}, {"id": "%s", "names": ["e\\u001bvil"]}]' \
		"$(id_of b0d1)" "$(id_of b0d2)" >"$store"/containers.json
	touch /var/log/containers/cart_shop_{app-1-"$(id_of c0d1)",log-"$(id_of c0d2)"}.log \
		/var/log/containers/cart_shop_side-"$(id_of c100)".log \
		/var/log/containers/till_shop_log-"$(id_of c0d3)".log

	layout nginx.service system.slice/nginx.service
	layout web "system.slice/docker-$(id_of d0c1).scope"
	layout db "docker/$(id_of d0c2)"
	layout cache "machine.slice/libpod-$(id_of b0d1).scope"
	layout shop/cart "${pod}1.slice"
	layout shop/cart/app-1 "${pod}1.slice/cri-containerd-$(id_of c0d1).scope"
	layout shop/cart/log "system.slice/${pod##*/}1.slice:cri-containerd:$(id_of c0d2)"
	layout shop/cart/side "${pod}1.slice/crio-$(id_of c100).scope"
	layout shop/till "kubepods/besteffort/pod${uid}2"
	layout shop/till/log "kubepods/besteffort/pod${uid}2/$(id_of c0d3)"
	layout mall/door "kubepods.slice/kubepods-pod${uid//-/_}3.slice"
	layout box lxc.payload.box
	cgroup_make "machine.slice/libpod-$(id_of b0d1).scope/container" \
		machine.slice/libpod-{conmon-"$(id_of b0d1)","$(id_of b0d2)"}.scope

	equal "$(IFS=, && paths "${names[*]}")" "$(printf '%s\n' "${wanted[@]}")"
	equal "$(paths b0d1,app-1)" "${wanted[3]}"$'\n'"${wanted[5]}"
	table=$("${COUNT[@]}" --tree)
	for name in "${names[@]}" 'e\\x1bvil'; do
		matches "$table" " $name "
	done
	matches "$("${COUNT[@]}" -x, --cgroup web)" ",${wanted[1]},"
	refuses "'d0c' is ambiguous.* 2 cgroups: .*d0c.*, .*d0c" cgperf stat --cgroup d0c
	refuses "did you mean 'shop/cart'" cgperf stat --cgroup shop/crat
	umount /var/lib /var/log
}

workload_is_its_pods()
{
	local uid=12345678-9abc-def0-1234-56789abcde0 pod=kubepods/burstable/pod

	mount -t tmpfs none /var/log
	mkdir -p /var/log/pods/shop_web-{7d9f8b6c5d-{b2b4q_"$uid"1,x2x4q_"$uid"2},db-0_"$uid"3}
	cgroup_make "$pod$uid"{1,2,3}
	equal "$(paths shop/web)" "$(printf '%s\n' "/$pod$uid"{1,2})"
	equal "$(cgperf why web -j --timeout 200ms | wc -l)" 2
	refuses 'single cgroup.*: shop/web-7d9f8b6c5d-b2b4q, shop/web-7d9f8b6c5d-x2x4q$' \
		cgperf stat --cgroup shop/web --enter true
	umount /var/log
}

has_stored()
{
	[[ $(cgperf stat --history "$TMP/history" --tree --log-fd 1 2>&1) == *"$1"* ]]
}

has_intervals()
{
	(($(cgperf stat --history "$TMP/history" -I 1 -x, -e task-clock --cgroup / --log-fd 1 \
		2>/dev/null | wc -l) >= $1))
}

# The link comes after the logger's first looks for a name, and the container stays idle.
sandbox_is_named()
{
	local uid=12345678-9abc-def0-1234-56789abcde11 logger
	local pod=kubepods/burstable/pod$uid

	mount -t tmpfs none /var/log
	mkdir -p /var/log/{containers,pods/shop_db_"$uid"}
	cgroup_make "$pod/$(id_of f00d)" "$pod/$(id_of 0a0a)"
	equal "$(paths shop/db/sandbox)" "/$pod/$(id_of f00d)"
	cgperf log --history "$TMP/history" -I 100ms &
	logger=$!
	wait_for has_intervals 4
	touch "/var/log/containers/db_shop_app-$(id_of 0a0a).log"
	wait_for has_stored ' shop/db/app '
	kill "$logger"
	wait "$logger" || true
	has_stored ' shop/db/sandbox '
	umount /var/log
}

real_container_is_counted()
{
	local id path before root=$TMP/bundle/rootfs

	id=$(id_of 7ea1) path=machine.slice/libpod-$id.scope
	mkdir -p "$root"/{bin,proc,dev}
	cp /bin/busybox "$root/bin/"
	cat >"$TMP/bundle/config.json" <<-END
	{ "ociVersion": "1.0.0", "root": { "path": "rootfs" },
	  "process": { "cwd": "/", "args": ["/bin/busybox", "sh", "-c", "while :; do :; done"] },
	  "mounts": [{ "destination": "/proc", "type": "proc", "source": "proc" }],
	  "linux": { "cgroupsPath": "/$path",
	    "namespaces": [{ "type": "pid" }, { "type": "mount" }, { "type": "cgroup" }] } }
	END
	taskset -pc 1 "$BASHPID" >/dev/null
	crun run --detach --no-pivot --bundle "$TMP/bundle" "$id"
	run_for "$path" 500
	freeze "$path"
	before=$(cgroup_stat "$path" usage_usec)
	stat_start -x, -e task-clock --cgroup "${id:0:12}"
	# When the host holds a CPU up in a wake-up or a switch, cpu.stat charges the next task and
	# cgperf the last. So the container is woken from its own CPU, and then has that to itself.
	echo 0 >"$CG/$path/cgroup.freeze"
	taskset -pc 0 "$BASHPID" >/dev/null
	run_for "$path" 1000
	freeze "$path"
	stat_stop
	near "$(field "/$path")" "$(($(cgroup_stat "$path" usage_usec) - before))e-3" 5
	cgroup_kill "$path"
	crun delete --force "$id"
}

# in_mounts SET-UP OPTION...: counts in a mount namespace where the set-up has replaced $CG
in_mounts()
{
	unshare -m sh -c "umount -l $CG && mount -t tmpfs none $CG && cd $CG && $1 &&
		exec \"\$@\"" - "${COUNT[@]}" "${@:2}"
}

mounts_are_understood()
{
	local v1='mkdir v1 && mount -t cgroup -o none,name=test none v1'
	local v2='mkdir unified && mount -t cgroup2 none unified'

	refuses 'only cgroup v1 is mounted' in_mounts "$v1" --cgroup foo
	refuses 'cgroup v2 is not mounted' in_mounts : --cgroup foo
	matches "$(in_mounts "$v1 && $v2" -j --cgroup foo)" '"cgroup-path" : "/foo"'
}

names_follow_the_namespace()
{
	local remount="umount -l $CG && mount -t cgroup2 none $CG" setup

	cgroup_make jail/cell/inner
	for setup in "$remount" :; do
		equal "$(cgroup_run jail/cell unshare -Cm sh -c "$setup"' && exec "$@"' - \
			"${COUNT[@]}" -j --tree | jq -r '."cgroup-path"')" $'/\n/inner'
	done
}

locale_changes_no_byte()
{
	local format

	printf '%s\n' LC_NUMERIC 'decimal_point ","' 'thousands_sep "."' 'grouping 3' \
		'END LC_NUMERIC' >"$TMP/de"
	localedef -c -i "$TMP/de" "$TMP/de_DE" 2>/dev/null || (($? == 1))
	equal "$(env LOCPATH="$TMP" LC_ALL=de_DE printf %.1f 1)" 1,0
	for format in '-x,' -j; do
		equal "$(env LOCPATH="$TMP" LC_ALL=de_DE "${COUNT[@]}" "$format" --cgroup foo)" \
			"$("${COUNT[@]}" "$format" --cgroup foo)"
	done
}

check "foo, /foo, foo/ and the full path are one cgroup" spellings_are_one_cgroup
check "a wrong name is explained before the command starts" bad_names_are_explained
check "odd cgroup names can be given, and stay text" odd_names_stay_text
check "thread names stay text" thread_names_stay_text
check "units, containers and pods are named in every layout" every_layout_is_named
check "a workload stands for its pods" workload_is_its_pods
check "a sandbox is named, and so is a container whose link is late" sandbox_is_named
check "a container that crun runs is counted by its id" real_container_is_counted
check "v1 alone is explained, and hybrid works" mounts_are_understood
check "names are relative to the cgroup namespace" names_follow_the_namespace
check "the locale changes no byte of CSV or JSON" locale_changes_no_byte
finish
