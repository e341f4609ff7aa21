# SPDX-License-Identifier: GPL-2.0
#
# Builds the module. Before Linux 6.13 kbuild writes beside the sources, so it is given a tree of
# links to them.

kbuild_tree := $(abspath $(O))/kbuild
kbuild = $(MAKE) -C $(KDIR) M=$(kbuild_tree)

# O= means something else to kbuild, and must not reach it.
MAKEOVERRIDES := $(filter-out O=%,$(MAKEOVERRIDES))
unexport O

module:
	@test -f $(KDIR)/Makefile || { echo "No kernel headers in $(KDIR):" \
		"install them, set KDIR, or build just the tool with 'make tool'." >&2; exit 1; }
	@test "$$(readlink $(kbuild_tree)/kernel)" = $(realpath $(KDIR)) || $(RM) -r $(kbuild_tree)
	@mkdir -p $(kbuild_tree)
	@ln -sfn $(realpath $(KDIR)) $(kbuild_tree)/kernel
	@find $(kbuild_tree) -xtype l -delete
	@cp -rsf $(abspath Kbuild VERSION module uapi) $(kbuild_tree)
	+$(kbuild) modules
	@cp $(kbuild_tree)/cgperf.ko $(O)/
