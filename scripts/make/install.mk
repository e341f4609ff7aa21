# SPDX-License-Identifier: GPL-2.0
#
# The targets that install, uninstall and package, and the man pages.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man
DOCDIR ?= $(PREFIX)/share/doc/cgperf
COMPLETIONDIR ?= $(PREFIX)/share/bash-completion/completions
UNITDIR ?= $(PREFIX)/lib/systemd/system

.PHONY: man install modules_install uninstall dist deb

pages := $(patsubst Documentation/man/%.rst,%,$(wildcard Documentation/man/*.rst))
man: $(pages:%=$(O)/man/%)

$(O)/man/%: Documentation/man/%.rst
	@mkdir -p $(@D)
	rst2man --strict $< $@

# SOURCE:DESTINATION
programs_to := $(O)/cgperf:$(BINDIR)/cgperf \
	scripts/package/cgperf-generator:$(UNITDIR)-generators/cgperf-generator
files_to := $(O)/libcgperf.a:$(LIBDIR)/libcgperf.a $(O)/$(shared):$(LIBDIR)/$(shared) \
	user/lib/cgperf.h:$(INCLUDEDIR)/cgperf.h uapi/linux/cgperf.h:$(INCLUDEDIR)/linux/cgperf.h \
	scripts/package/completion.bash:$(COMPLETIONDIR)/cgperf \
	CHANGELOG.md:$(DOCDIR)/CHANGELOG.md \
	$(foreach p,$(pages),$(O)/man/$p:$(MANDIR)/man$(subst .,,$(suffix $p))/$p)
templates_to := scripts/package/libcgperf.pc:$(LIBDIR)/pkgconfig/libcgperf.pc \
	scripts/package/cgperf-export.service:$(UNITDIR)/cgperf-export.service \
	scripts/package/cgperf-log.service:$(UNITDIR)/cgperf-log.service
links_to := $(shared):$(LIBDIR)/$(soname) $(soname):$(LIBDIR)/libcgperf.so

source = $(firstword $(subst :, ,$1))
destination = $(DESTDIR)$(lastword $(subst :, ,$1))
# for_each COMMAND, PAIRS: one line of recipe for each pair
for_each = $(foreach pair,$2,$1 $(call source,$(pair)) $(call destination,$(pair))$(newline))
define newline


endef
fill_in = sed -i $(foreach v,VERSION BINDIR LIBDIR INCLUDEDIR,-e 's|@$v@|$($v)|')
ldconfig = $(if $(DESTDIR),,test "$$(id -u)" != 0 || ldconfig)

install: tool lib man
	$(call for_each,install -D -m 755,$(programs_to))
	$(call for_each,install -D -m 644,$(files_to) $(templates_to))
	$(call for_each,ln -sf,$(links_to))
	$(fill_in) $(foreach pair,$(templates_to),$(call destination,$(pair)))
	$(ldconfig)

release = $(shell cut -d'"' -sf2 $(KDIR)/include/generated/utsrelease.h 2>/dev/null)
module_folder = $(DESTDIR)/lib/modules/$(release)/extra

# kbuild signs and compresses as the kernel wants, but skips depmod with packaged headers.
modules_install: module
	+$(kbuild) INSTALL_MOD_PATH=$(DESTDIR) INSTALL_MOD_DIR=extra DEPMOD=true modules_install
	$(if $(DESTDIR),,depmod $(release))

uninstall:
	$(RM) $(foreach pair,$(programs_to) $(files_to) $(templates_to) $(links_to), \
		$(call destination,$(pair)))
	test ! -d $(DESTDIR)$(DOCDIR) || rmdir --ignore-fail-on-non-empty $(DESTDIR)$(DOCDIR)
	$(ldconfig)
	$(if $(wildcard $(module_folder)/cgperf.ko*), \
		$(RM) $(module_folder)/cgperf.ko* $(if $(DESTDIR),,&& depmod $(release)))

tarball := $(O)/cgperf-$(VERSION).tar.xz

dist:
	@mkdir -p $(O)
	tar -cJf $(tarball) --sort=name --owner=0 --group=0 --transform='s,^,cgperf-$(VERSION)/,S' \
		.ci .clang-format .dockerignore .editorconfig .gitignore $(wildcard *.md) \
		Documentation Kbuild LICENSES Makefile VERSION module scripts selftests uapi user

deb: dist
	scripts/package/build-deb $(tarball) $(O)/deb
