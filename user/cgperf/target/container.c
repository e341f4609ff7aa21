// SPDX-License-Identifier: GPL-2.0
/* Recognizes containers and pods by the paths of their cgroups. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "target/container.h"

#define HEX "0123456789abcdef"

static bool ends_with(const char *start, const char *end, const char *suffix)
{
	const size_t length = strlen(suffix);

	return (size_t)(end - start) >= length && !strncmp(end - length, suffix, length);
}

/* The id in a path that ends in a container's own directory. */
static char *find_id(const char *path)
{
	static const char *const prefixes[] = {
		"/docker-", "/libpod-", "/cri-containerd-", ":cri-containerd:", "/crio-",
		"/docker/", "/nerdctl-",
	};
	const char *end = path + strlen(path), *id;

	if (ends_with(path, end, "/container"))
		end -= strlen("/container");
	if (ends_with(path, end, ".scope"))
		end -= strlen(".scope");
	if (end - path <= CONTAINER_ID_LENGTH)
		return NULL;
	id = end - CONTAINER_ID_LENGTH;
	if (strspn(id, HEX) != CONTAINER_ID_LENGTH)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (ends_with(path, id, prefixes[i]))
			return xstrndup(id, CONTAINER_ID_LENGTH);
	return id[-1] == '/' && strstr(path, "kubepods") ? xstrndup(id, CONTAINER_ID_LENGTH) : NULL;
}

/* The uid of the pod whose directory this is or, with @inside, lies above it. */
static char *find_pod_uid(const char *path, bool inside)
{
	for (const char *s = strstr(path, "kubepods"); s; s = strstr(s + 1, "pod")) {
		const size_t length = strspn(s + 3, HEX "-_");
		char *uid;

		if (!strchr("-/", s[-1]) || strncmp(s, "pod", 3) || length < 32)
			continue;
		if (!inside && strpbrk(s, "/:"))
			return NULL;
		uid = xstrndup(s + 3, length);
		for (char *c = uid; (c = strchr(c, '_')); )
			*c = '-';
		return uid;
	}
	return NULL;
}

static uid_t find_user(const char *path)
{
	const char *slice = strstr(path, "/user.slice/user-");

	return slice ? strtoul(slice + strlen("/user.slice/user-"), NULL, 10) : 0;
}

static char *make_label(const struct container *c)
{
	if (c->pod && c->name)
		return xasprintf("%s/%s/%s", c->namespace, c->pod, c->name);
	if (c->pod && c->id)
		return xasprintf("%s/%s/%.12s", c->namespace, c->pod, c->id);
	if (c->pod)
		return xasprintf("%s/%s", c->namespace, c->pod);
	if (c->name)
		return xstrdup(c->name);
	return c->id ? xstrndup(c->id, 12) : NULL;
}

void container_identify(struct container *container, const char *cgroup_path)
{
	static const char lxc[] = "/lxc.payload.";
	const char *base = strrchr(cgroup_path, '/');
	char *pod_uid;

	*container = (struct container){};
	if (*cgroup_path != '/')
		return;
	container->id = find_id(cgroup_path);
	if (container->id)
		runtime_name_container(container, find_user(cgroup_path));
	else if (!strncmp(base, lxc, strlen(lxc)) && base[strlen(lxc)])
		container->name = xstrdup(base + strlen(lxc));
	pod_uid = find_pod_uid(cgroup_path, container->id);
	if (pod_uid)
		runtime_name_pod(container, pod_uid);
	free(pod_uid);
	container->label = make_label(container);
}

enum match container_match(const struct container *container, const char *name, size_t min_prefix)
{
	const size_t length = strlen(name);

	if ((container->label && !strcmp(name, container->label)) ||
	    (container->name && !strcmp(name, container->name)))
		return MATCH_NAME;
	if (container->id && length >= min_prefix && !strncmp(name, container->id, length))
		return MATCH_ID;
	return MATCH_NONE;
}

char *container_label(const char *path, const char *otherwise)
{
	struct container container;
	char *name;

	container_identify(&container, path);
	name = xstrdup(container.label ?: otherwise);
	container_free(&container);
	return name;
}

void container_free(struct container *container)
{
	free(container->id);
	free(container->name);
	free(container->pod);
	free(container->namespace);
	free(container->label);
	*container = (struct container){};
}
