# SPDX-License-Identifier: GPL-2.0

ccflags-y := -I$(src)/uapi -I$(src)/module -DCGPERF_VERSION='"$(shell cat $(src)/VERSION)"'

obj-m := cgperf.o
cgperf-y := $(addprefix module/, assign.o blame.o buffer.o counter.o drain.o hook.o inherit.o \
	ioctl.o label.o main.o memory.o netlink.o observer.o owner.o pool.o region.o reply.o span.o \
	switch.o tag.o throttle.o totals.o turn.o wait.o worker.o)
