// SPDX-License-Identifier: GPL-2.0
/*
 * Finds whether a function is overloaded. Demangling a whole library would take seconds. But a
 * mangled name has the parameters last, so overloads are neighbours among the sorted names.
 */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "symbol/demangle.h"
#include "symbol/overload.h"

/* Of one function: its clones, and a constructor's variants. Beyond this, assume an overload. */
#define TWINS_MAX 16

/* Skips "_Z", and the letters that make a method const or a function static. */
static const char *sort_key(const char *name)
{
	return name + 2 + strspn(name + 2, "LNrVKRO");
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(sort_key(*(const char *const *)left), sort_key(*(const char *const *)right));
}

static void sort_names(struct symtab *symtab)
{
	for (size_t i = 0; i < symtab->count; i++) {
		const char *name = symtab->names + symtab->entries[i].name;

		if (!strncmp(name, "_Z", 2))
			*array_push(symtab->by_name, symtab->nr_by_name) = name;
	}
	qsort(symtab->by_name, symtab->nr_by_name, sizeof(*symtab->by_name), compare_names);
}

/* Without a suffix such as ".cold" or "@plt". */
static char *demangle_stem(const char *name, bool parameters)
{
	char *stem = xstrndup(name, strcspn(name, ".@"));
	char *text = demangle(stem, parameters);

	free(stem);
	return text;
}

static bool reads_alike(const char *a, const char *b, bool parameters)
{
	char *x = demangle_stem(a, parameters), *y = demangle_stem(b, parameters);
	const bool alike = !strcmp(x, y);

	free(x);
	free(y);
	return alike;
}

static bool has_overload(const struct symtab *symtab, size_t index, int step)
{
	const char *name = symtab->by_name[index];

	for (int twins = 0; (index += step) < symtab->nr_by_name; twins++) {
		if (!reads_alike(name, symtab->by_name[index], false))
			break;
		if (twins == TWINS_MAX || !reads_alike(name, symtab->by_name[index], true))
			return true;
	}
	return false;
}

char *symtab_name(struct symtab *symtab, const struct symtab_entry *entry)
{
	const char *name = symtab->names + entry->name, **found;
	size_t index;

	if (strncmp(name, "_Z", 2))
		return demangle(name, false);
	if (!symtab->by_name)
		sort_names(symtab);
	found = bsearch(&name, symtab->by_name, symtab->nr_by_name, sizeof(name), compare_names);
	index = found - symtab->by_name;
	return demangle(name, has_overload(symtab, index, -1) || has_overload(symtab, index, 1));
}
