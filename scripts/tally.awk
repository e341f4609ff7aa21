# SPDX-License-Identifier: GPL-2.0
#
# Reads logs of selftests/run and counts the checks nested in them. A test that fails
# without a failed check, runs none, or does not keep to its plan counts as one failure.

function run(	name)
{
	name = FILENAME
	gsub(/^.*\/|\.tap$/, "", name)
	return name
}

function failure(what)
{
	failed++
	print "FAILED (" run() "): " what
}

/^# 1\.\.[0-9]+/	{ planned = substr($2, 4) + 0 }
/^# ok .*# SKIP/	{ ran++; skipped++; print "skipped (" run() "): " substr($0, 6); next }
/^# ok /		{ ran++; passed++ }
/^# not ok /		{ ran++; blamed = 1; failure(substr($0, 10)) }

/^(not )?ok / {
	if ($1 == "not" && !blamed)
		failure(substr($0, 8))
	else if ($1 == "ok" && (!ran || ran != planned))
		failure($3 " ran " ran + 0 " checks of " planned + 0 " planned")
	ran = planned = blamed = 0
}

/^Bail out!/ {
	failure(substr($0, 11))
	ran = planned = blamed = 0
}

END {
	if (skipped)
		print skipped " skipped"
	printf "%d passed, %d failed\n", passed, failed
	exit failed || !passed
}
