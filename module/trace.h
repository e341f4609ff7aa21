/* SPDX-License-Identifier: GPL-2.0 */
/* The tracepoint that tells samplers which label is in force. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM cgperf

#if !defined(_CGPERF_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _CGPERF_TRACE_H

#include <linux/tracepoint.h>

TRACE_EVENT(cgperf_label,
	    TP_PROTO(u8 word, u8 process_word, const char *region),
	    TP_ARGS(word, process_word, region),
	    TP_STRUCT__entry(__field(u8, word)
			     __field(u8, process_word)
			     __dynamic_array(char, region, strlen(region) + 1)),
	    TP_fast_assign(__entry->word = word;
			   __entry->process_word = process_word;
			   memcpy(__get_str(region), region, __get_dynamic_array_len(region));),
	    TP_printk("word=%u process_word=%u region=%s",
		      __entry->word, __entry->process_word, __get_str(region))
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
