# SPDX-License-Identifier: GPL-2.0

ccflags-y := -I$(src)/uapi -I$(src)/module -I$(obj) -DCGPERF_VERSION='"$(shell cat $(src)/VERSION)"'
# Older kernels are written in C89.
ccflags-y += $(if $(filter -std=gnu89,$(KBUILD_CFLAGS)),-std=gnu11)

obj-m := cgperf.o
cgperf-y := $(addprefix module/, assign.o blame.o buffer.o counter.o drain.o dump.o explain.o \
	hook.o inherit.o irq.o label.o main.o memory.o netlink.o observer.o owner.o peer.o region.o \
	reply.o request.o sample.o sleep.o slice.o socket.o span.o stall.o stopwatch.o switch.o tag.o \
	throttle.o totals.o wait.o worker.o)

# kernel_has.h defines CGPERF_HAS_X for each part TRY_X of kernel_has.c that compiles.
quiet_cmd_kernel_has = GEN     $@
      cmd_kernel_has = for x in $$(sed -n 's/^.ifdef TRY_//p' $<); do \
		! $(CC) $(filter-out -Wp$(comma)-M%,$(c_flags)) -w -fsyntax-only -DTRY_$$x $< \
			2>/dev/null || printf '\043define CGPERF_HAS_%s\n' $$x; \
	done >$@

targets += kernel_has.h
$(obj)/kernel_has.h: $(src)/module/kernel_has.c FORCE
	$(call if_changed,kernel_has)

$(addprefix $(obj)/,$(cgperf-y)): $(obj)/kernel_has.h
