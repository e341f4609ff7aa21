# SPDX-License-Identifier: GPL-2.0

ccflags-y := -I$(src)/uapi -I$(src)/module -DCGPERF_VERSION='"$(shell cat $(src)/VERSION)"'

obj-m := cgperf.o
cgperf-y := $(addprefix module/, assign.o counter.o hook.o ioctl.o label.o ledger.o lineage.o \
	main.o mark.o memory.o netlink.o observer.o pool.o region.o reply.o slice.o table.o tap.o \
	wait.o)
