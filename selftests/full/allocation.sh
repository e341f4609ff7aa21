#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# timeout: 3600

. selftests/full/support/module.sh

check "every allocation fails in turn" module_test '-k checked' allocation
finish
