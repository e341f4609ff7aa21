#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Where the clock counts instructions, no guest loses its CPU, and every stall must match the trace.
#
# guest: -k 6.12 -i -c 2
. selftests/tap.sh
. selftests/tool/support/stalls.sh

check "all of ten stalls agree with a trace of the scheduler" ten_stalls 10
check "with one slow call in twenty, stat has the percentiles and the maximum" tail_is_seen
check "stat divides calls into running, waiting, throttled and asleep" calls_are_divided
finish
