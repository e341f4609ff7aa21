# SPDX-License-Identifier: GPL-2.0

$(O)/obj/selftests/load/sleepy.o: flags += -fno-omit-frame-pointer
