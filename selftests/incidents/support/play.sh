# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Stages one incident, asks cgperf why about it and tries the cure. An incident sources this, sets
# variables, defines functions and calls play. score.jq judges the answers afterwards.
#
# Functions, each of which may be left out:
#	prepare		starts the healthy loads. One of them is "measured".
#	fault		begins the incident, which has begun when this returns
#	end_second	ends the second cause, so that the cure of the first can be measured
#
# A load that would lose time even without the fault is first measured in the cgroup "rehearsal".
# That is killed before the fault, which starts the load again in the victim's cgroup.

. selftests/incidents/support/stage.sh

# The right answer. A list of cgroups means any one of them, and "null" means none.
VICTIM=		# the cgroup that is asked about
UNNAMED=	# if set, why is given no name, and the victim must come first
VERDICT=none
CULPRIT=null	# a list of cgroups, or ADDRESS:PORT
ROOT=		# the end of the chain: "CGROUP VERDICT CULPRIT"
SECOND=		# another cause that must be stated: "VERDICT CULPRIT"
BEHIND=null	# for memory and io, the neighbour that is to blame
LEAD=		# "unexplained" is right too, if this cgroup is among the leads
PROCESS=	# the name of the culprit's busiest process
SHARE=		# the first cause's percent: "LEAST MOST"
ADVICE=		# a regular expression that the advice matches
NOT_ADVICE=	# and one that it does not match
RECURS=		# if set, the fault comes and goes, and a live answer must have episodes too

# How it is played.
WATCH=3s	# how long why watches
LOSS=25		# the incident is staged only if the load loses this percentage of its throughput
RECOVERY=0.2	# seconds from the cure until the load is measured again
MEASURE=1	# for how many seconds the healthy and the cured load are measured
OWNER=		# if set, the cure is a command of this program, which the guest does not run

meter=''
healthy=null faulty=null cured=null

prepare() { :; }
fault() { :; }
end_second() { :; }

start_meter()
{
	local text

	read -rd '' text <"$meter" || :
	meter_bytes=${#text} meter_usec=${EPOCHREALTIME/./}
}

# read_meter VARIABLE: the bytes that the load printed in 1,000 s, at its rate since start_meter
read_meter()
{
	local bytes=$meter_bytes usec=$meter_usec

	start_meter
	printf -v "$1" %d $(((meter_bytes - bytes) * 1000000000 / (meter_usec - usec)))
}

# measure VARIABLE
measure()
{
	start_meter
	sleep "$MEASURE"
	read_meter "$1"
}

# Asks twice at once. A user without CAP_PERFMON gets the answer that needs no module.
ask()
{
	local why=(cgperf why -j --timeout "$WATCH") other

	resolve "$VICTIM"
	[[ $UNNAMED ]] || why+=("$path")
	setpriv --reuid=65534 --regid=65534 --clear-groups "${why[@]}" >"$HERE/without" \
		2>>"$HERE/errors" &
	other=$!
	(
		[[ -z ${RECORD-} ]] || export CGPERF_WHY_RECORD=$RECORD/$INCIDENT.json
		exec "${why[@]}"
	) >"$HERE/module" 2>>"$HERE/errors" || :
	wait "$other" || :
}

# Prints what the kernel itself has counted for each cgroup, as a witness of what was staged.
print_counters()
{
	local cgroup file line text

	for cgroup in "${made[@]}"; do
		text=$cgroup:
		for file in cpu memory io; do
			read -r line <"$CG$cgroup/$file.pressure" || continue
			text+=" $file.pressure ${line##*=}"
		done
		for file in cpu.stat memory.events pids.events; do
			while read -r line; do
				case $line in
				*' 0') ;;
				usage_* | throttled_* | high* | max* | oom_kill*) text+=" $line" ;;
				esac
			done <"$CG$cgroup/$file"
		done
		echo "$text"
	done
}

# Sets $cure to the command in the first answer. Under emulation, jq needs a second to start.
find_cure()
{
	local line

	cure=
	read -r line <"$HERE/module" && [[ $line == *'"command"'* ]] || return 0
	cure=$(sqlite3 :memory: "SELECT json_extract('${line//\'/\'\'}', '\$.command')")
}

try_cure()
{
	find_cure
	[[ $cure && -z $OWNER && $healthy != null ]] || return 0
	ended=$EPOCHREALTIME
	if ! timeout 20 sh -c "$cure" >>"$HERE/errors" 2>&1; then
		cured='"refused"'
		return
	fi
	end_second
	sleep "$RECOVERY"
	measure cured
}

# Prints the right answer and the measurements, a key and its value on each line.
print_facts()
{
	resolve "$VICTIM"
	printf '%s %s\n' incident "$INCIDENT" victim "$path" verdict "$VERDICT" culprit "$CULPRIT" \
		root "$ROOT" second "$SECOND" behind "$BEHIND" lead "$LEAD" process "$PROCESS" \
		share "$SHARE" advice "$ADVICE" not_advice "$NOT_ADVICE" recurs "$RECURS" \
		loss "$LOSS" cpus "$CPUS" healthy "$healthy" faulty "$faulty" cured "$cured" \
		calm "$calm" began "$began" ended "$ended" killed "$killed"
}

play()
{
	local calm began ended='' killed

	trap clear_stage EXIT
	prepare
	[[ -z $meter || $VERDICT == none ]] || measure healthy
	[[ ! -d $CG/$INCIDENT-rehearsal ]] || stop rehearsal
	calm=$EPOCHREALTIME
	fault
	began=$EPOCHREALTIME
	[[ -z $meter ]] || start_meter
	ask
	[[ -z $meter ]] || read_meter faulty
	print_counters >"$HERE/counters"
	try_cure
	killed=$EPOCHREALTIME
	: "${ended:=$killed}"
	kill_loads
	print_facts >"$HERE/facts"
	echo "$INCIDENT $path ${began%.*} ${killed%.*}" >>"$SCRATCH/played"
}
