# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A writer spends nearly all its time in fsync() while fio floods the disk. Much of that is a wait
# for ext4's journal, which pressure does not count.

. selftests/incidents/support/flooded_writer.sh || exit

VICTIM=db VERDICT=io CULPRIT='null backup' BEHIND=backup SHARE='85 100'
ADVICE='io\.max.*[0-9]' NOT_ADVICE='raise[^.]*io\.weight' RECOVERY=1

play
