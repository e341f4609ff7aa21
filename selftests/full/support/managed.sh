# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2034
#
# Three incidents under a real manager, in a guest with systemd and three CPUs. Each must get the
# right answer, live and from the history, and the printed command must halve the loss. The witness
# is the victim's own throughput. A test defines these, and calls check_incidents:
#
#	launch NAME STEP...	starts selftests/load/worker on CPU 2, writing to $METERS/NAME.
#				The load "hog" has twenty times the weight of the others.
#	remove NAME...
#	limit NAME PERCENT	of one CPU
#	address_of NAME		prints where the load can be reached
#	name_of NAME		prints what a user calls it
#	ask ARGUMENT...		runs cgperf
#	$CURE			the program that the advice must be for

METERS=/run/meters
mkdir -p $METERS

has_printed()
{
	[[ -s $METERS/$1 ]]
}

# start NAME STEP...: it is at work when this returns
start()
{
	rm -f "$METERS/$1"
	launch "$@"
	wait_for has_printed "$1"
}

# throughput NAME: its rounds in 100 s, at the rate of the next 5
throughput()
{
	local bytes usec

	bytes=$(stat -c %s "$METERS/$1") usec=${EPOCHREALTIME/./}
	sleep 5
	echo $((($(stat -c %s "$METERS/$1") - bytes) * 100000000 / (${EPOCHREALTIME/./} - usec)))
}

# cgroup_of NAME: as the kernel tells it
cgroup_of()
{
	cut -d: -f3- "/proc/$(pgrep -x "$1")/cgroup"
}

# is_right FILE VICTIM VERDICT CULPRIT: a pod and its only container are the same answer. No load
# can want more than one CPU.
is_right()
{
	cat "$1"
	jq -es --arg victim "$(cgroup_of "$2")" --arg verdict "$3" \
		--arg culprit "$(cgroup_of "$4")" --arg process "$4" '
		def is($path): . == $path or
			(test("pod[0-9a-f_]{36}") and . == ($path | sub("/[^/]*$"; "")));
		length == 1 and (.[0] | (.cgroup | is($victim)) and .verdict == $verdict and
			(.culprit | is($culprit)) and (.command | startswith($ENV.CURE)) and
			if $verdict == "dependency" then .chain[-1].verdict == "quota"
			else .causes[0].process.comm == $process end and
			.causes[0].demand_msec < 110)' "$1" >/dev/null
}

# incident VICTIM VERDICT CULPRIT FAULT...
incident()
{
	local name healthy faulty cured since until cure

	name=$(name_of "$1")
	healthy=$(throughput "$1")
	"${@:4}"
	since=$EPOCHSECONDS
	faulty=$(throughput "$1")
	ask why "$name"
	ask why "$name" -j >"$TMP/live"
	until=$EPOCHSECONDS
	is_right "$TMP/live" "$1" "$2" "$3"

	cure=$(jq -r .command "$TMP/live")
	sh -c "$cure"
	[[ $(type -t await_cure) != function ]] || await_cure
	cured=$(throughput "$1")
	echo "rounds in 100 s: $healthy healthy, $faulty in the incident, $cured after: $cure"
	holds "$faulty" '<' $((healthy / 2))
	holds $((healthy - cured)) '<=' $(((healthy - faulty) / 2))

	ask why "$name" --since "@$since" --until "@$until"
	ask why "$name" --since "@$since" --until "@$until" -j >"$TMP/past"
	is_right "$TMP/past" "$1" "$2" "$3"
}

at_its_limit()
{
	trap 'remove cart' EXIT
	start cart cpu=2000 sleep=4000
	incident cart quota cart limit cart 5
}

behind_a_noisy_one()
{
	trap 'remove shelf hog' EXIT
	start shelf cpu=2000
	incident shelf neighbor hog start hog cpu=2000
}

waiting_for_another()
{
	trap 'remove web db' EXIT
	launch db serve=0.0.0.0:7000 cpu=5000
	wait_for has_printed db
	start web "ask=$(address_of db):7000" sleep=15000
	incident web dependency db limit db 2
}

# check_incidents WHAT
check_incidents()
{
	export CURE
	check "a $1 at its limit" at_its_limit
	check "a $1 behind a noisy one" behind_a_noisy_one
	check "a $1 that waits for another" waiting_for_another
}

# has_no_gap SINCE: the history covers all from then until now. A logger that is short of CPU
# joins intervals, so its edges may be two of them off.
has_no_gap()
{
	local until=$EPOCHSECONDS

	wait_for ask stat -a -e task-clock --since "@$until" &>/dev/null
	ask stat --strict -a -e task-clock -I 5s -j --log-fd 1 --since "@$1" --until "@$until" \
		>"$TMP/steps"
	cat "$TMP/steps"
	jq -es --argjson span $((until - $1)) '(map(.seconds) | add) >= $span - 10 and
		map(.since)[1:] == map(.until)[:-1]' "$TMP/steps"
}

# keep_off_load_cpu UNIT...
keep_off_load_cpu()
{
	local unit

	for unit; do
		systemctl set-property --runtime "$unit" AllowedCPUs=0-1
	done
}

# Installs the tool and its units as "make install" does.
install_units()
{
	local unit

	install "$BUILD/cgperf" /usr/local/bin/
	install -Dt /usr/local/lib/systemd/system-generators scripts/package/cgperf-generator
	for unit in cgperf-{log,export}.service; do
		sed 's|@BINDIR@|/usr/local/bin|' "scripts/package/$unit" >"/etc/systemd/system/$unit"
	done
	systemctl daemon-reload
}

# The engines keep their images in memory: they cannot lay an overlay on the guest's own.
install_engines()
{
	local folder

	for folder in /var/lib/{docker,containerd,kubelet,cni} /var/log; do
		mkdir -p "$folder"
		mount -t tmpfs tmpfs "$folder"
	done
	ln -sf "$ENGINES"/usr/{,s}bin/* /usr/local/bin/ 2>/dev/null
	load_modules net/llc/llc net/802/stp net/bridge/bridge drivers/net/veth
}

# make_box FILE: an archive of the image localhost/box:1, with busybox and the worker
make_box()
{
	local box=$TMP/box digest

	mkdir -p "$box/root/bin"
	cp /run/busybox "$LOAD/worker" "$box/root/bin/"
	ldd "$LOAD/worker" | grep -o '/[^ ]*' | xargs cp --parents -t "$box/root"
	tar -C "$box/root" -cf "$box/layer.tar" .
	read -r digest _ < <(sha256sum "$box/layer.tar")
	cat >"$box/config.json" <<-END
	{ "architecture": "amd64", "os": "linux",
	  "config": { "Env": ["PATH=/bin"], "Cmd": ["busybox", "sleep", "inf"] },
	  "rootfs": { "type": "layers", "diff_ids": ["sha256:$digest"] } }
	END
	echo '[{ "Config": "config.json", "RepoTags": ["localhost/box:1"], "Layers": ["layer.tar"] }]' \
		>"$box/manifest.json"
	tar -C "$box" -cf "$1" layer.tar config.json manifest.json
}

# worker_line NAME STEP...: for a shell in the box
worker_line()
{
	echo "exec worker cpus=2 name=$1 ${*:2} >>$METERS/$1"
}
