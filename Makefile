# SPDX-License-Identifier: GPL-2.0
#
# make [KDIR=<kernel build dir>] [O=<out>] [tool|module]

O ?= build
VERSION := $(file <VERSION)
PACKAGES := libmnl libelf libdw jansson ncursesw libmicrohttpd libzstd

CFLAGS ?= -O2 -g
flags := -std=gnu11 -Wall -Wextra -Werror -pthread -D_GNU_SOURCE -MMD -MP \
	 -DCGPERF_VERSION='"$(VERSION)"' -Iuapi -Iuser/lib -Iuser/cgperf \
	 $(shell pkg-config --cflags $(PACKAGES))
libs := $(shell pkg-config --libs $(PACKAGES)) -lpfm -liberty -lm -pthread

objects := $(patsubst %.c,$(O)/obj/%.o,$(wildcard user/lib/*.c user/cgperf/*.c user/cgperf/*/*.c))

.PHONY: tool
tool: $(O)/cgperf

$(O)/cgperf: $(objects)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(libs)

$(O)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(flags) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

-include $(objects:.o=.d)
