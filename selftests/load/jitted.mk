# SPDX-License-Identifier: GPL-2.0

$(O)/obj/selftests/load/jitted.o: flags += -fno-stack-protector
$(O)/selftests/load/jitted: private link_flags += -Wl,--build-id=none
