# SPDX-License-Identifier: GPL-2.0

$(O)/selftests/load/made_up_log: $(O)/obj/selftests/load/made_up_log.o $(O)/obj/tool.a \
				 $(O)/libcgperf.a
	@mkdir -p $(@D)
	$(link) $(tool_libs) -lm
