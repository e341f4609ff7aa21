// SPDX-License-Identifier: GPL-2.0
/*
 * Draws a flame graph in SVG. The root is at the top, where a deep stack cannot push it off the
 * screen. Each frame is a nested <svg> with a width in percent, so the browser clips the names
 * and fits the graph to its window. No name is ever written into the script.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/text.h"
#include "report/print.h"

#define FRAME_HEIGHT 17
#define TOP_MARGIN 48
#define NARROWEST_DIVISOR 10000

static const char style[] =
	"<style>text{font:12px sans-serif;fill:#111}.f{cursor:pointer}\n"
	".f rect{stroke:#fff;stroke-width:.3}\n"
	".f:hover rect{stroke:#000;stroke-width:2}.match rect{fill:#e6e}\n"
	"input{font:12px sans-serif;width:100%;box-sizing:border-box}</style>\n"
	"<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n";

static const char search_box[] =
	"<foreignObject x=\"70%\" y=\"4\" width=\"29%\" height=\"24\">\n"
	"<input xmlns=\"http://www.w3.org/1999/xhtml\" id=\"search\" type=\"search\"\n"
	"placeholder=\"Search: text or a regular expression\"/></foreignObject>\n"
	"<text id=\"matched\" x=\"70%\" y=\"41\"/>\n";

/* Frames come in drawing order, so a match inside another starts before that one's end. */
static const char script[] =
	"<script><![CDATA[\n"
	"const boxes = [...document.querySelectorAll('.f')].map(node => ({node,\n"
	"  x: parseFloat(node.getAttribute('x')), w: parseFloat(node.getAttribute('width'))}));\n"
	"for (const to of boxes) to.node.onclick = () => {\n"
	"  for (const box of boxes) {\n"
	"    const left = Math.max(0, (box.x - to.x) / to.w);\n"
	"    const width = Math.min(1, (box.x + box.w - to.x) / to.w) - left;\n"
	"    box.node.style.display = width > 1e-4 ? '' : 'none';\n"
	"    box.node.setAttribute('x', 100 * left + '%');\n"
	"    box.node.setAttribute('width', 100 * Math.max(0, width) + '%');\n"
	"  }\n"
	"};\n"
	"const field = document.getElementById('search');\n"
	"field.oninput = () => {\n"
	"  const text = field.value;\n"
	"  let pattern = null, share = 0, end = 0;\n"
	"  try { pattern = new RegExp(text); } catch (notOne) {}\n"
	"  for (const box of boxes.slice(1)) {\n"
	"    const name = box.node.lastChild.textContent;\n"
	"    const found = text != '' && (name.includes(text) || !!pattern?.test(name));\n"
	"    box.node.classList.toggle('match', found);\n"
	"    if (found && box.x + box.w / 2 > end) {\n"
	"      share += box.w;\n"
	"      end = box.x + box.w;\n"
	"    }\n"
	"  }\n"
	"  document.getElementById('matched').textContent =\n"
	"    text && `Matched: ${share.toFixed(2)}%`;\n"
	"};\n"
	"onkeydown = event => {\n"
	"  if (event.key == 'Escape') {\n"
	"    field.value = '';\n"
	"    field.oninput();\n"
	"  } else if (event.key == 'f' && (event.ctrlKey || event.metaKey)) {\n"
	"    event.preventDefault();\n"
	"    field.focus();\n"
	"  }\n"
	"};\n"
	"field.value = new URLSearchParams(location.search).get('s') ?? '';\n"
	"field.oninput();\n"
	"]]></script>\n";

static void put_xml(FILE *out, const char *name)
{
	char *text = text_printable(name);

	for (const char *at = text; *at; at++) {
		if (!strncmp(at, "\xef\xbf\xbe", 3) || !strncmp(at, "\xef\xbf\xbf", 3)) {
			fputs("&#xfffd;", out); /* valid UTF-8, but not allowed in XML */
			at += 2;
		} else if (strchr("<>&", *at)) {
			fprintf(out, "&#%d;", *at);
		} else {
			putc(*at, out);
		}
	}
	free(text);
}

/* A name has the same colour in every graph: blue in the kernel, warm outside it. */
static void put_color(FILE *out, const struct call *call)
{
	unsigned int hash = 0;

	for (const char *at = call->name; *at; at++)
		hash = 31 * hash + (unsigned char)*at;
	if (call->is_function)
		fprintf(out, "hsl(%u,80%%,%u%%)", (call->kernel ? 185 : 10) + hash % 40,
			66 + hash / 40 % 12);
	else
		fputs("#ccc", out);
}

static void put_frame(FILE *out, const struct call *call, const struct profile_event *event,
		      double x, int y)
{
	const struct weight total = event->total;
	const double width = weight_percent(call->weight, total);

	fprintf(out,
		"<svg class=\"f\" x=\"%.7f%%\" y=\"%d\" width=\"%.7f%%\" height=\"%d\"><title>",
		x, y, width, FRAME_HEIGHT);
	put_xml(out, call->name);
	fprintf(out, " (%" PRIu64 " samples, ", call->weight.samples);
	if (event_is_off_cpu(event))
		fprintf(out, "%.3f ms, ", call->weight.period / 1e6);
	fprintf(out, "%.2f%%)</title>", width);
	fputs("<rect width=\"100%\" height=\"16\" fill=\"", out);
	put_color(out, call);
	fputs("\"/><text x=\"3\" y=\"12\">", out);
	put_xml(out, call->name);
	fputs("</text></svg>\n", out);
	for (size_t i = 0; i < call->nr_branches; i++) {
		put_frame(out, &call->branches[i], event, x, y + FRAME_HEIGHT);
		x += weight_percent(call->branches[i].weight, total);
	}
}

static int levels(const struct call *call)
{
	int most = 0;

	for (size_t i = 0; i < call->nr_branches; i++) {
		const int own = levels(&call->branches[i]);

		most = MAX(most, own);
	}
	return most + 1;
}

void print_flamegraph(FILE *out, const struct profile *profile, size_t event)
{
	struct call root = { .name = "all", .weight = profile->events[event].total };
	const struct stack *stack;
	struct path *paths = NULL;
	size_t count = 0;
	int height;

	hash_for_each(&profile->stacks, stack)
		if (stack->context->event == event)
			*array_push(paths, count) =
				(struct path){ .stack = stack, .position = stack_height(stack) };
	calls_grow(&root, paths, count, TO_CALLEES, root.weight.period / NARROWEST_DIVISOR);
	height = TOP_MARGIN + levels(&root) * FRAME_HEIGHT;

	fprintf(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%%\" height=\"%d\">\n%s",
		height, style);
	fputs("<text x=\"8\" y=\"20\" style=\"font-size:16px\">", out);
	put_xml(out, profile->events[event].name);
	fprintf(out, ": %" PRIu64 " samples, %" PRIu64 " lost</text>\n"
		"<text x=\"8\" y=\"38\">Click a frame to zoom. The kernel is blue.</text>\n",
		root.weight.samples, profile->lost);
	put_frame(out, &root, &profile->events[event], 0, TOP_MARGIN);
	fprintf(out, "%s%s</svg>\n", search_box, script);
	calls_free(&root);
	free(paths);
}
