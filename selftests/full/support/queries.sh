# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Puts the dashboard's queries and the alerts to scrapes that were saved earlier. Source it after
# selftests/tap.sh, in a script that mentions PROMETHEUS. It runs on the host.
#
# Minutes are shortened to seconds, so the scrapes should span more than $WINDOW and $FOR together.

: "${WINDOW:=30s}" "${FOR:=10s}" "${INSTANCE:=node}"
# The state is kept in files, so that it outlasts the subshell of a check.
REPLAY=$TMP/replay
RULES=$PWD/Documentation/prometheus/rules.yml

promtool()
{
	"$PROMETHEUS/root/usr/bin/promtool" "$@"
}

# Prints "SERIES VALUE SECONDS" for each sample in the folder's files, the oldest first.
print_samples()
{
	awk -v label="instance=\"$INSTANCE\"" '
		FNR == 1 { time = FILENAME; gsub(/.*\/|\.prom$/, "", time) }
		/^[a-z]/ { if (!sub(/\{/, "{" label ",")) sub(/ /, "{" label "} "); print $0, time }
	' "$1"/*.prom
}

prometheus_is_ready()
{
	sed -En 's/.*"Listening on" address=([0-9.:]+).*/\1/p' "$REPLAY/log" >"$REPLAY/address"
	[[ -s $REPLAY/address ]] &&
		curl -sf --noproxy '*' -o /dev/null "$(<"$REPLAY/address")/-/ready"
}

# replay_scrapes FOLDER: loads its files EPOCHSECONDS.prom into a Prometheus on loopback. That runs
# until the script ends, or this is called again.
replay_scrapes()
{
	local server

	[[ ! -e $REPLAY/pid ]] || kill -KILL "$(<"$REPLAY/pid")"
	rm -rf "$REPLAY"
	mkdir "$REPLAY"
	print_samples "$1" >"$REPLAY/samples" || return
	awk 'END { print $NF }' "$REPLAY/samples" >"$REPLAY/last"
	echo '# EOF' | cat "$REPLAY/samples" - >"$REPLAY/openmetrics"
	promtool tsdb create-blocks-from openmetrics "$REPLAY"/{openmetrics,data} >/dev/null ||
		return
	: >"$REPLAY/log"
	"$PROMETHEUS/root/usr/bin/prometheus" --config.file /dev/null \
		--storage.tsdb.path "$REPLAY/data" --web.listen-address 127.0.0.1:0 \
		&>"$REPLAY/log" &
	server=$!
	disown
	echo "$server" >"$REPLAY/pid"
	while kill -0 "$server"; do
		kill -0 $$ || kill -KILL "$server"
		sleep 0.2
	done &>/dev/null &
	disown
	wait_for prometheus_is_ready || fail "$(<"$REPLAY/log")"
}

# ask EXPRESSION: a line of JSON for each series of the answer, at the time of the last scrape
ask()
{
	local answer

	answer=$(curl -sS --noproxy '*' --data-urlencode "query=$1" -d "time=$(<"$REPLAY/last")" \
		"$(<"$REPLAY/address")/api/v1/query") || return
	jq -c 'if .error then error(.error) else .data.result[] end' <<<"$answer"
}

# dashboard_queries [TITLE]: a line for each query of all panels, or of the one with that title
dashboard_queries()
{
	jq -r --arg title "${1-}" '.panels[] | select($title == "" or .title == $title) |
		.targets[]?.expr' Documentation/prometheus/dashboard.json |
		sed -E "s/[$](instance|cgroup)/.*/g; s/[$]__rate_interval/$WINDOW/g"
}

docs_queries()
{
	sed -n '/^Queries/,/^Dashboard/s/^   //p' Documentation/prometheus.rst |
		sed "s/\[5m]/[$WINDOW]/g"
}

# firing_alerts RULES STEP TIME: prints "ALERT: SUMMARY" for each alert that fires at that time.
# Standard input has promtool's input series, as lines of "{ series: ..., values: ... },".
#
# promtool cannot list alerts. So this tells it to expect none, and reads its complaints.
firing_alerts()
{
	local test=$TMP/alerts.$BASHPID.yml report status=0

	cat >"$test" <<-END
	{ rule_files: [ $1 ], evaluation_interval: $2, tests: [ { interval: $2,
	  input_series: [ $(cat) ],
	  alert_rule_test: [
	    $(sed -n "s/.*- alert: \(.*\)/{ eval_time: $3, alertname: \1 },/p" "$1") ]
	} ] }
	END
	report=$(promtool test rules "$test" 2>&1) || status=$?
	[[ $status == 0 || $report == *Annotations:* && $report != *' err: '* ]] ||
		fail "$report" || return
	sed -En '/Labels:\{/ { s/.*[{ ]alertname="([^"]*)".*/\1/; h }
		 /Annotations:\{/ { s/.*summary="(.*)"\},?$/\1/; s/\\(.)/\1/g; H; x; s/\n/: /p }' \
		<<<"$report" | LC_ALL=C sort
}

# alert_summaries: "ALERT: SUMMARY" for each alert that fires at the last of the replayed scrapes
alert_summaries()
{
	local first

	first=$(awk '{ print $NF; exit }' "$REPLAY/samples")
	sed "s/\[5m]/[$WINDOW]/g; s/for: 10m/for: $FOR/" "$RULES" >"$REPLAY/rules.yml"
	# A series has a value for each second, which is "_" between two scrapes.
	awk -v first="$first" '
		{
			second = $NF - first; value = $(NF - 1)
			sub(/ [^ ]+ [^ ]+$/, ""); gsub(/\047/, "\047\047")
			for (; filled[$0]++ < second;)
				values[$0] = values[$0] " _"
			values[$0] = values[$0] " " value
		}
		END {
			for (name in values)
				printf "{ series: \047%s\047, values: \047%s\047 },\n", name,
				       substr(values[name], 2)
		}' "$REPLAY/samples" |
		firing_alerts "$REPLAY/rules.yml" 1s "$(($(<"$REPLAY/last") - first))s"
}
