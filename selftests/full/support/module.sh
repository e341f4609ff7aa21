# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Runs a test of selftests/module with other settings, and with more time than CI gives it.

. selftests/tap.sh
O=$BUILD
. scripts/build.sh

# run_module_test 'VM_OPTIONS' NAME [NAME=VALUE...]: with $MODULE; both are built already
# shellcheck disable=SC2016
run_module_test()
{
	run_on "-t 3400 $1" TEST_SECONDS=3000 PATIENCE=4 "${@:3}" sh -c 'insmod "$MODULE" && "$0"' \
		"$BUILD/selftests/module/$2"
}

# module_test 'VM_OPTIONS' NAME [NAME=VALUE...]
# shellcheck disable=SC2086
module_test()
{
	select_kernel $1 && build "selftests/module/$2.c" && run_module_test "$@"
}
