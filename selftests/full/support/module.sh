# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Runs a test of selftests/module with other settings, and with more time than CI gives it.

. selftests/tap.sh
O=$BUILD
. scripts/build.sh

# module_test 'VM_OPTIONS' NAME [NAME=VALUE...]
# shellcheck disable=SC2016,SC2086
module_test()
{
	select_kernel $1 && build "selftests/module/$2.c" || return
	run_on "-t 3400 $1" TEST_SECONDS=3000 PATIENCE=4 "${@:3}" sh -c 'insmod "$MODULE" && "$0"' \
		"$BUILD/selftests/module/$2"
}
