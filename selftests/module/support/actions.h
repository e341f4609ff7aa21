/* SPDX-License-Identifier: GPL-2.0 */
/* What workers can be told to do. Those that talk to the module return 0 or -errno. */
#ifndef ACTIONS_H
#define ACTIONS_H

/* One unit is one call of getpgrp(), which nothing else in the guest makes. */
long work(long units);
/* Uses that much CPU time, and returns how much it really was, in microseconds. */
long burn(long milliseconds);
long touch_pages(long pages);
/* Endless: these go on until worker_stop(). */
long spin(long units_each_round);
long nap(long microseconds);

long enter_cgroup(long name);
long become_user(long uid);
/* The prctl that enables or disables. */
long set_enabled(long enabled);
long begin_region(long name);
long end_region(long unused);

/* A socket of the calling worker's own. */
int own_socket(void);

#endif
