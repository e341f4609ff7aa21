#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# timeout: 3600

. selftests/full/support/module.sh

for cpus in 1 3; do
	for neighbors in 4 20 50; do
		check "$neighbors neighbours on $cpus CPUs" \
			module_test '-k 6.12' blame_shares "NEIGHBORS=$neighbors" "CPUS=$cpus"
	done
done
finish
