#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Single calls of regions are timed and divided, and each stall is explained.
. selftests/tap.sh
. selftests/tool/support/stalls.sh

check "with one slow call in twenty, stat has the percentiles and the maximum" tail_is_seen
check "stat divides calls into running, waiting, throttled and asleep" calls_are_divided
check "stalls explains each slow call" slow_calls_are_explained
check "ten stalls name their short-lived cause, as a trace of the scheduler does" ten_stalls 6
finish
