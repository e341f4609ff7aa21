#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Ten minutes of torture on each kernel that shows other faults, and a long fuzz.
# timeout: 10800

. selftests/full/support/module.sh

for guest in '-k checked' '-k 6.12-rt' '-k newest' '-k 6.12 -a nohz_full=1-3'; do
	check "torture, $guest" module_test "$guest" torture \
		"TORTURE_SECONDS=${TORTURE_SECONDS:-600}" "SEED=${SEED:-1}"
	check "torture of the account, $guest" module_test "$guest" torture_account \
		"TORTURE_SECONDS=${TORTURE_SECONDS:-600}" "SEED=${SEED:-1}"
done
check "a long fuzz, -k 6.12" module_test '-k 6.12' fuzz FUZZ_MESSAGES=50000 "SEED=${SEED:-1}"
finish
