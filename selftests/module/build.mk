# SPDX-License-Identifier: GPL-2.0

# A filter names only the fields that it needs.
module_test_flags := -Wno-missing-field-initializers
$(O)/obj/selftests/module/%.o: flags += $(module_test_flags)

# Optimised, the harness forgets after a failed assertion which process is to tear down.
$(call objects,selftests/module/*.c): flags += -O0

# Workers follow the test's pointers after an exec.
$(O)/selftests/module/%: private link_flags += -no-pie

# Debian keeps the kernel's x86 headers, which serve both widths, in the 64-bit folder.
$(O)/selftests/module/32bit: selftests/module/32bit.c $(wildcard selftests/module/support/*) \
			     uapi/linux/cgperf.h
	@mkdir -p $(@D)
	$(CC) -m32 -static $(CFLAGS) $(flags) $(module_test_flags) -D_FILE_OFFSET_BITS=64 \
		-Wno-sign-compare -isystem $(shell scripts/fetch harness)/include \
		-idirafter /usr/include/x86_64-linux-gnu -o $@ $(filter %.c,$^)
