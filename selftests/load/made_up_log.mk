# SPDX-License-Identifier: GPL-2.0
# The loads that run the tool's own logger.

$(addprefix $(O)/selftests/load/,made_up_log flaky_log): $(O)/selftests/load/%: \
		$(O)/obj/selftests/load/%.o $(O)/obj/tool.a $(O)/libcgperf.a
	@mkdir -p $(@D)
	$(link) $(tool_libs) -lm
