# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Two PostgreSQL sessions update one row again and again, and one is throttled. The other sleeps in
# epoll_wait() until a signal comes, which need not be a lock, so a lead is enough.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=lock CULPRIT=report LEAD=report

PROGRAMS=(/usr/lib/postgresql/*/bin)
PSQL=("${PROGRAMS[-1]}/psql" -XAtq -h "$HERE" -U postgres)

start_server()
{
	local data=$PREPARED/postgres

	chmod 777 "$HERE"
	start postgres setpriv --reuid="$(stat -c %u "$data")" "${PROGRAMS[-1]}/postgres" \
		-D "$data" -k "$HERE" -h '' -F -c shared_buffers=8MB -c autovacuum=off -c jit=off
	wait_for grep -qs ^ready "$data/postmaster.pid"
}

start_session()
{
	local name=$1 turns=$2 rest=$3 backend

	# The server's process, not psql, is moved to the cgroup. Each transaction prints a notice.
	start clients sh -c 'exec "$@" 2>&1' - "${PSQL[@]}" -c 'SELECT pg_backend_pid()' -c "
		DO 'BEGIN LOOP
			UPDATE stock SET n = n + 1;
			FOR i IN 1..$turns LOOP END LOOP;
			COMMIT;
			RAISE NOTICE ''done'';
			PERFORM pg_sleep($rest);
		END LOOP; END'"
	wait_for has_printed 50
	read -r backend <"$output"
	put "$name" cgroup.procs "$backend"
}

prepare()
{
	start_server
	"${PSQL[@]}" -c 'CREATE UNLOGGED TABLE stock AS SELECT 0 AS n'
	start_session report 20000 0.1
	start_session web 1 0.02
	measure_it
	settle
}

fault()
{
	put report cpu.max '1000 100000'
}

play
