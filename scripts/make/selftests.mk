# SPDX-License-Identifier: GPL-2.0
#
# selftests/FOLDER/NAME.c becomes O/selftests/FOLDER/NAME. It may use whatever is in
# selftests/FOLDER/support/, the tool and the library. What needs flags or rules of its own
# has them in a selftests/FOLDER/*.mk.

programs = $(patsubst %.c,$(O)/%,$(wildcard $(1:%=selftests/%/*.c)))

.PHONY: loads
loads: $(call programs,load)
selftests: loads $(call programs,unit module)

$(O)/obj/selftests/unit/%.o $(O)/obj/selftests/module/%.o: \
	flags += -isystem $(shell scripts/fetch harness)/include -Wno-sign-compare
$(O)/selftests/fuzz/%: private link_flags += -fsanitize=fuzzer

$(O)/obj/tool.a: $(filter-out %/cgperf/main.o,$(tool_objects))
	@mkdir -p $(@D)
	$(archive)

# test_rules FOLDER, ARCHIVES, LIBRARIES
define test_rules
$(O)/obj/selftests/$1/support.a: $(call objects,selftests/$1/support/*.c)
	@mkdir -p $$(@D)
	$$(archive)

$(O)/selftests/$1/%: $(O)/obj/selftests/$1/%.o $(O)/obj/selftests/$1/support.a $2 $(O)/libcgperf.a
	@mkdir -p $$(@D)
	$$(link) $3
endef

$(foreach f,unit fuzz,$(eval $(call test_rules,$f,$(O)/obj/tool.a,$(tool_libs))))
$(foreach f,module load,$(eval $(call test_rules,$f,,$(lib_libs) -lm)))

-include $(wildcard selftests/*/*.mk)
