# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The cgroup that floods a disk waits for it too, but its victim must come first.

. selftests/incidents/support/flooded_writer.sh || exit

VICTIM=db UNNAMED=yes VERDICT=io CULPRIT='null backup' BEHIND=backup RECOVERY=1

play
