// SPDX-License-Identifier: GPL-2.0
/* Names containers and pods by the kubelet's log files, or else by asking engine.c. */
#include <dirent.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/hash.h"
#include "target/engine.h"
#include "target/host.h"
#include "target/runtime.h"

/* The kubelet cuts a log's name at 255 bytes, and so the id that ends it. */
#define SHORT_ID_LENGTH 12

/* By a container's short id, a pod's uid or a list that was read. */
static struct hash known = { .value_size = sizeof(struct container) };

static const struct container *find(const char *id)
{
	return hash_find(&known, id, strlen(id));
}

static char *copy(const char *text)
{
	return text ? xstrdup(text) : NULL;
}

/* False if it was known already. */
static bool add(const char *id, const char *name, const char *pod, const char *namespace)
{
	struct container *entry;

	if (find(id))
		return false;
	entry = hash_get(&known, id, strlen(id));
	*entry = (struct container){ .name = copy(name), .pod = copy(pod),
				     .namespace = copy(namespace) };
	return true;
}

void container_expire(void)
{
	struct container *entry;

	hash_for_each(&known, entry) {
		free(entry->name);
		free(entry->pod);
		free(entry->namespace);
	}
	hash_free(&known);
	engine_expire();
}

/* POD_NAMESPACE_NAME-ID.log */
static void parse_container_log(char *rest)
{
	const char *pod = strsep(&rest, "_"), *namespace = strsep(&rest, "_");
	char *id = rest ? strrchr(rest, '-') : NULL;

	if (!id)
		return;
	*id++ = '\0';
	id[strnlen(id, SHORT_ID_LENGTH)] = '\0';
	add(id, rest, pod, namespace);
}

/* NAMESPACE_POD_UID */
static void parse_pod_log(char *rest)
{
	const char *namespace = strsep(&rest, "_"), *pod = strsep(&rest, "_");

	if (rest)
		add(rest, NULL, pod, namespace);
}

static void read_logs(const char *directory, void (*parse)(char *name))
{
	struct dirent *entry;
	char *path;
	DIR *dir;

	if (!add(directory, NULL, NULL, NULL))
		return;
	path = xasprintf("%s%s", host_root(), directory);
	dir = opendir(path);
	free(path);
	if (!dir)
		return;
	while ((entry = readdir(dir)))
		parse(entry->d_name);
	closedir(dir);
}

static void fill(struct container *container, const struct container *entry)
{
	if (!entry)
		return;
	container->name = container->name ?: copy(entry->name);
	container->pod = container->pod ?: copy(entry->pod);
	container->namespace = container->namespace ?: copy(entry->namespace);
}

/* CRI-O and cri-dockerd call a container k8s_NAME_POD_NAMESPACE_UID_ATTEMPT. */
static void take_name(struct container *container, const char *name)
{
	char *fields = xstrdup(name), *rest = fields;
	const char *prefix = strsep(&rest, "_"), *own = strsep(&rest, "_");
	const char *pod = strsep(&rest, "_"), *namespace = strsep(&rest, "_");

	if (!strcmp(prefix, "k8s") && rest && strchr(rest, '_')) {
		name = own;
		container->pod = xstrdup(pod);
		container->namespace = xstrdup(namespace);
	}
	container->name = xstrdup(name);
	free(fields);
}

static const struct container *find_log(const char *id)
{
	read_logs("/var/log/containers", parse_container_log);
	return hash_find(&known, id, SHORT_ID_LENGTH);
}

bool runtime_has_log(const char *id)
{
	return find_log(id);
}

void runtime_name_container(struct container *container, uid_t owner)
{
	const char *name;

	fill(container, find_log(container->id));
	name = container->name ? NULL : engine_name(owner, container->id);
	if (name)
		take_name(container, name);
}

void runtime_name_pod(struct container *container, const char *pod_uid)
{
	read_logs("/var/log/pods", parse_pod_log);
	fill(container, find(pod_uid));
}

bool runtime_pod_has(const struct container *container, const char *pod_uid, const char *name)
{
	char *path = xasprintf("%s/var/log/pods/%s_%s_%s/%s", host_root(), container->namespace,
			       container->pod, pod_uid, name);
	const bool exists = !access(path, F_OK);

	free(path);
	return exists;
}
