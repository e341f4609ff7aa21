// SPDX-License-Identifier: GPL-2.0
/*
 * A label loses its least telling parts first, and ".." marks where a name was cut:
 *
 *	shop/checkout-7d9f8b6c5d-x2x4q/application
 *	shop/checkout..x2x4q/application
 *	checkout..x2x4q/application
 *	checkout..x2x4q/appli..
 *	checkout..4q/appli..
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/text.h"
#include "output/label.h"
#include "target/pod.h"

#define NAMESPACE_LETTERS	"abcdefghijklmnopqrstuvwxyz0123456789-"
#define NAME_LETTERS		NAMESPACE_LETTERS "."
/* Static pods have names of no special form, but nearly all are in Kubernetes's own namespaces. */
#define RESERVED_PREFIX		"kube-"
#define LONGEST			63

enum part { HASH, NAMESPACE, CONTAINER, WORKLOAD, REPLICA, NR_PARTS };

/* Each step takes a part down to so many columns, one column at a time. */
static const struct {
	enum part part;
	int least;
} steps[] = {
	{ HASH, 0 }, { NAMESPACE, 0 }, { CONTAINER, 7 }, { WORKLOAD, 16 }, { REPLICA, 2 },
	{ CONTAINER, 4 }, { WORKLOAD, 8 },
};

static void put_pod(FILE *out, const char *pod, const int *room)
{
	const struct pod_name name = pod_name_parse(pod);
	const size_t replica = strlen(pod + name.replica);
	const size_t skip = name.is_random ? replica - MIN(replica, (size_t)room[REPLICA]) : 0;
	char *workload = xstrndup(pod, name.workload), *fitted = text_fit(workload, room[WORKLOAD]);

	if (skip || (name.owner > name.workload && !room[HASH]))
		fprintf(out, "%s..%s", fitted, pod + name.replica + skip);
	else
		fprintf(out, "%s%s", fitted, pod + name.workload);
	free(fitted);
	free(workload);
}

/* Writes the label that @text begins with, if it does, and returns what follows that. */
static const char *put_label(FILE *out, const char *text, const int *room)
{
	const int namespace = strspn(text, NAMESPACE_LETTERS);
	const char *rest = text;
	int length;
	char *pod;

	if (!namespace || text[namespace] != '/')
		return text;
	pod = xstrndup(text + namespace + 1, strspn(text + namespace + 1, NAME_LETTERS));
	if (pod[pod_name_parse(pod).workload] ||
	    (*pod && !strncmp(text, RESERVED_PREFIX, strlen(RESERVED_PREFIX)))) {
		fprintf(out, "%.*s", room[NAMESPACE] ? namespace + 1 : 0, text);
		put_pod(out, pod, room);
		rest += namespace + 1 + strlen(pod);
	}
	free(pod);
	length = rest > text && *rest == '/' ? strspn(rest + 1, NAME_LETTERS) : 0;
	if (length <= room[CONTAINER])
		return rest;
	fprintf(out, "/%.*s..", room[CONTAINER] - 2, rest + 1);
	return rest + 1 + length;
}

static char *cut_labels(const char *text, const int *room)
{
	char *result;
	size_t size;
	FILE *out = xopen_memstream(&result, &size);

	while (*text) {
		const char *rest = put_label(out, text, room);

		text = rest + strcspn(rest, " ");
		text += strspn(text, " ");
		fwrite(rest, 1, text - rest, out);
	}
	xclose_memstream(out);
	return result;
}

static bool has_label(const char *text)
{
	static const int without_namespace[NR_PARTS] = { 1, 0, LONGEST, LONGEST, LONGEST };
	char *cut = cut_labels(text, without_namespace);
	const bool differs = strcmp(cut, text);

	free(cut);
	return differs;
}

char *label_shorten(const char *text, int columns)
{
	int room[NR_PARTS] = { 1, 1, LONGEST, LONGEST, LONGEST };
	char *result = xstrdup(text);

	if (text_width(text) <= columns || !has_label(text))
		return result;
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		while (text_width(result) > columns && room[steps[i].part] > steps[i].least) {
			room[steps[i].part]--;
			free(result);
			result = cut_labels(text, room);
		}
	}
	return result;
}

char *label_fit(const char *text, int columns)
{
	char *shorter = label_shorten(text, columns), *fitted = text_fit(shorter, columns);

	free(shorter);
	return fitted;
}
