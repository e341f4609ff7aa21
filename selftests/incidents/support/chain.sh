# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# wrk asks nginx, which asks an application, which asks redis. Their cgroups are client, proxy, app
# and cache. One request is under way at a time, and wrk rests for 20 ms after each.

. selftests/incidents/support/play.sh

FEATURES=/sys/kernel/debug/sched/features
[[ -e $FEATURES ]] || FEATURES=/sys/kernel/debug/sched_features

# is_listening PORT
is_listening()
{
	local pattern

	printf -v pattern ':%04X 00000000:0000 0A' "$1"
	[[ $(</proc/net/tcp) == *"$pattern"* ]]
}

start_proxy()
{
	cat >"$HERE/nginx.conf" <<-END
	daemon off;
	master_process off;
	pid $HERE/nginx.pid;
	events {}
	http {
		access_log off;
		keepalive_requests 1000000;
		upstream app { server 127.0.0.1:8001; keepalive 4; keepalive_requests 1000000; }
		server {
			listen 127.0.0.1:8000;
			location / {
				proxy_pass http://app;
				proxy_http_version 1.1;
				proxy_set_header Connection "";
			}
		}
	}
	END
	start proxy nginx -e stderr -c "$HERE/nginx.conf"
	wait_for is_listening 8000
}

# start_chain [CPU]: all but the application run there. It counts the requests.
start_chain()
{
	local ON=${1:-1} requests

	# A service that preempts its caller makes the caller wait, though no request is the slower.
	echo NO_WAKEUP_PREEMPTION >$FEATURES
	afterwards "echo WAKEUP_PREEMPTION >$FEATURES"
	warm redis-server --version
	warm nginx -e stderr -v
	warm wrk --version
	start cache redis-server --bind 127.0.0.1 --port 8002 --save '' --dir "$HERE" --hz 1
	wait_for is_listening 8002
	ON=1 measured app name=app serve=127.0.0.1:8001 'request=EVAL "for i=1,10000 do end" 0' \
		cpu=2000 ask=127.0.0.1:8002
	requests=$output
	start_proxy
	echo 'function delay() return 20 end' >"$HERE/delay.lua"
	start client wrk -t 1 -c 1 -d 600 --timeout 60 -s "$HERE/delay.lua" http://127.0.0.1:8000/
	output=$requests wait_for has_printed 10
	settle
}

prepare()
{
	start_chain 1
}
