# SPDX-License-Identifier: GPL-2.0
# Builds the library, the tool and the examples.

ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
ifeq ($(origin AR),default)
AR := $(CROSS_COMPILE)ar
endif
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

ifdef SYSROOT
sysroot_libs := $(SYSROOT)/usr/lib/$(shell $(CC) -dumpmachine)
PKG_CONFIG := PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) PKG_CONFIG_LIBDIR=$(sysroot_libs)/pkgconfig \
	      $(PKG_CONFIG)
target_flags := --sysroot=$(SYSROOT) -Wl,-rpath-link,$(sysroot_libs)
endif
ifdef SANITIZE
target_flags += -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer
endif

packages := libmnl libelf libdw jansson ncursesw libmicrohttpd libzstd mount sqlite3 zlib
flags := -std=gnu11 -Wall -Wextra $(if $(WERROR),-Werror) -Wno-unused-parameter -pthread \
	 -D_GNU_SOURCE -DCGPERF_VERSION='"$(VERSION)"' -Iuapi -Iuser/lib -Iuser/cgperf \
	 $(filter-out -D_%,$(shell $(PKG_CONFIG) --cflags $(packages)))
lib_libs := $(shell $(PKG_CONFIG) --libs libmnl)
tool_libs := $(shell $(PKG_CONFIG) --libs $(packages)) -liberty -lm

# A rule may add to flags, link_flags and libs for its own targets.
objects = $(patsubst %.c,$(O)/obj/%.o,$(wildcard $1))
link = $(CC) $(target_flags) $(CFLAGS) $(LDFLAGS) -pthread -Wl,--as-needed $(link_flags) -o $@ \
       $(filter %.o,$^) $(filter %.a,$^) $(libs)
archive = $(RM) $@ && $(AR) rcs $@ $^

soname := libcgperf.so.0
shared := libcgperf.so.$(VERSION)
lib_objects := $(call objects,user/lib/*.c)
tool_objects := $(call objects,user/cgperf/*.c user/cgperf/*/*.c)

tool: $(O)/cgperf
lib: $(O)/libcgperf.a $(O)/libcgperf.so
examples: $(patsubst user/%.c,$(O)/%,$(wildcard user/examples/*.c))

$(O)/obj/%.o: %.c VERSION
	@mkdir -p $(@D)
	$(CC) $(target_flags) $(CPPFLAGS) $(CFLAGS) $(flags) -MMD -MP -c -o $@ $<

$(lib_objects): flags += -fPIC

$(O)/libcgperf.a: $(lib_objects)
	@mkdir -p $(@D)
	$(archive)

$(O)/$(shared): $(lib_objects) user/lib/libcgperf.map
	$(link) -shared -Wl,-soname,$(soname),--version-script,$(filter %.map,$^) $(lib_libs)

$(O)/libcgperf.so: $(O)/$(shared)
	ln -sf $(shared) $(O)/$(soname)
	ln -sf $(soname) $@

$(O)/cgperf: $(tool_objects) $(O)/libcgperf.a
	$(link) $(tool_libs)

$(O)/examples/%: $(O)/obj/user/examples/%.o $(O)/libcgperf.a
	@mkdir -p $(@D)
	$(link) $(lib_libs)

# For editors: how each file of the library and the tool is compiled.
comma := ,
json_words = $(foreach word,$1,"$(subst ",\",$(subst ',,$(word)))"$(comma))
compile_command = {"directory": "$(CURDIR)", "file": "$1", "arguments": \
		  [$(call json_words,$(CC) $(CPPFLAGS) $(CFLAGS) $(flags) -c) "$1"]}
.PHONY: compile_commands.json
compile_commands.json:
	$(file >$@,[$(subst } {,}$(comma) {,$(foreach source, \
		$(wildcard user/*/*.c user/*/*/*.c),$(call compile_command,$(source))))])

-include $(wildcard $(O)/obj/*/*/*.d $(O)/obj/*/*/*/*.d)
