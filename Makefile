# SPDX-License-Identifier: GPL-2.0
#
# make [KDIR=<kernel build dir>] [O=<out>] [TARGET]
#
#   all        O/cgperf.ko, O/cgperf and the library (the default)
#   module     only O/cgperf.ko
#   tool       only O/cgperf, which needs no kernel headers
#   lib        O/libcgperf.a and O/libcgperf.so
#   examples   O/examples/
#   selftests  O/selftests/; scripts/test runs them
#   man        O/man/
#   install, modules_install, uninstall: these honour DESTDIR and PREFIX
#   dist       O/cgperf-VERSION.tar.xz
#   deb        O/deb/*.deb
#   compile_commands.json
#   clean
#
# To cross-build, set ARCH, CROSS_COMPILE and SYSROOT. SANITIZE=address,undefined instruments
# all but the module. WERROR=1 makes errors of warnings, as the tests do.

O ?= build
KDIR ?= /lib/modules/$(shell uname -r)/build
VERSION := $(file <VERSION)

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all module tool lib examples selftests clean

all: module tool lib

include $(addprefix scripts/make/,module.mk user.mk selftests.mk install.mk)

clean:
	$(RM) -r $(addprefix $(O)/,cgperf cgperf.ko libcgperf.* kbuild obj examples selftests man \
		deb cgperf-*.tar.xz)
