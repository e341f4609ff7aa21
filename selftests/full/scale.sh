#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# timeout: 3600

. selftests/full/support/module.sh

check "10,000 cgroups and 10,000 threads" module_test '-k 6.12' scale SCALE=10000
finish
