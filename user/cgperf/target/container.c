// SPDX-License-Identifier: GPL-2.0
/* Recognizes containers and pods by the paths of their cgroups. */
#include <dirent.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "cli/alloc.h"
#include "target/cgroup.h"
#include "target/container.h"
#include "target/mount.h"
#include "target/pod.h"

#define HEX "0123456789abcdef"

static container_source *other_source;
static void *source_context;

void container_set_source(container_source *source, void *context)
{
	other_source = source;
	source_context = context;
}

static bool ends_with(const char *start, const char *end, const char *suffix)
{
	const size_t length = strlen(suffix);

	return (size_t)(end - start) >= length && !strncmp(end - length, suffix, length);
}

/*
 * The id in a path that ends in a container's own directory. Under systemd that is
 * ENGINE-ID.scope, and without it ENGINE-ID, SLICE:ENGINE:ID or just the id, under any parent.
 * crun may add a directory "container". A monitor's ENGINE-conmon-ID is no container.
 */
static char *find_id(const char *path)
{
	static const char *const prefixes[] = {
		"/", ":", "/docker-", "/libpod-", "/libpod-payload-", "/cri-containerd-", "/crio-",
		"/nerdctl-",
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
	return NULL;
}

/* lxc.payload.NAME; lxc.payload/NAME before LXC 4, and lxc/NAME on Proxmox. */
static char *find_lxc_name(const char *path)
{
	static const char prefix[] = "/lxc.payload.";
	const char *base = strrchr(path, '/');

	if (!strncmp(base, prefix, strlen(prefix)) && base[strlen(prefix)])
		return xstrdup(base + strlen(prefix));
	if (ends_with(path, base, "/lxc.payload") ||
	    (base == path + 4 && ends_with(path, base, "/lxc")))
		return xstrdup(base + 1);
	return NULL;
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

/* A rootless container runs in its user's slice, or in a service that is delegated to the user. */
static uid_t find_user(const char *path)
{
	const char *slice = strstr(path, "/user.slice/user-");
	const struct cgroup_mount *mount;
	struct stat status;
	char *directory;

	if (slice)
		return strtoul(slice + strlen("/user.slice/user-"), NULL, 10);
	mount = strstr(path, ".service/") ? cgroup_mount_find() : NULL;
	if (!mount || !mount->directory)
		return 0;
	directory = xasprintf("%s%s", mount->directory, path);
	if (stat(directory, &status))
		status.st_uid = 0;
	free(directory);
	return status.st_uid;
}

/* Whether @path is a container's own directory, and lies directly in the pod. */
static bool is_member(const char *path, const char *pod_uid)
{
	const char *base = strrchr(path, '/');
	char *parent = xstrndup(path, base - path), *id = find_id(path);
	char *uid = strchr(base, ':') ? find_pod_uid(base, true) : find_pod_uid(parent, false);
	const bool member = id && uid && !strcmp(uid, pod_uid);

	free(uid);
	free(id);
	free(parent);
	return member;
}

static DIR *open_cgroups(const char *path)
{
	const struct cgroup_mount *mount = cgroup_mount_find();
	const char *below = mount->directory ? path_below(path, mount->root) : NULL;
	char *directory = below ? xasprintf("%s%s", mount->directory, below) : NULL;
	DIR *dir = directory ? opendir(directory) : NULL;

	free(directory);
	return dir;
}

/*
 * Whether a container without a name is its pod's sandbox. That never gets a link to a log, but for
 * a moment after its start no container has one. The sandbox is made first, though, so it has the
 * lowest inode in the pod.
 *
 * CRI-O may run a pod without a sandbox. The kubelet links each container's log before it starts
 * the next, so there the first is known to be the sandbox once another has its link.
 */
static bool is_first_in_pod(const char *path, const char *pod_uid)
{
	const char *base = strrchr(path, '/') + 1;
	char *parent = xstrndup(path, base - 1 - path);
	DIR *dir = is_member(path, pod_uid) ? open_cgroups(parent) : NULL;
	bool is_sure = !strstr(base, "crio");
	ino_t own = -1, others = -1;

	for (const struct dirent *entry; dir && (entry = readdir(dir));) {
		char *sibling = xasprintf("%s/%s", parent, entry->d_name), *id = find_id(sibling);

		if (!strcmp(entry->d_name, base)) {
			own = entry->d_ino;
		} else if (id && is_member(sibling, pod_uid)) {
			others = MIN(others, entry->d_ino);
			is_sure |= runtime_has_log(id);
		}
		free(id);
		free(sibling);
	}
	if (dir)
		closedir(dir);
	free(parent);
	return is_sure && own < others;
}

/* Two cgroups with one label would be taken for one container, so a real "sandbox" goes first. */
static void name_sandbox(struct container *c, const char *path, const char *pod_uid)
{
	if (c->name ? strcmp(c->name, SANDBOX_RESERVED_NAME) : !is_first_in_pod(path, pod_uid))
		return;
	c->is_sandbox = true;
	free(c->name);
	c->name = xstrdup(runtime_pod_has(c, pod_uid, SANDBOX_NAME) ? SANDBOX_RESERVED_NAME :
								      SANDBOX_NAME);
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
	char *pod_uid;

	*container = (struct container){};
	if (other_source)
		other_source(container, cgroup_path, source_context);
	if (other_source || *cgroup_path != '/')
		return;
	container->id = find_id(cgroup_path);
	if (container->id)
		runtime_name_container(container, 0);
	else
		container->name = find_lxc_name(cgroup_path);
	if (container->id && !container->name)
		runtime_name_container(container, find_user(cgroup_path));
	pod_uid = find_pod_uid(cgroup_path, container->id);
	if (pod_uid)
		runtime_name_pod(container, pod_uid);
	if (pod_uid && container->id && container->pod)
		name_sandbox(container, cgroup_path, pod_uid);
	free(pod_uid);
	container->label = make_label(container);
}

/*
 * The outermost name holds, since whatever runs in a container may call its cgroups what it likes.
 * Only a pod that the host knows counts for more, as where the kubelet itself is in a container.
 */
static bool supersedes(const struct container *inner, const struct container *outer)
{
	if (!inner->pod != !outer->pod)
		return inner->pod;
	return inner->label && !outer->name;
}

const char *container_enclosing(struct container *container, const char *cgroup_path)
{
	char *above = xstrdup(cgroup_path);
	const char *rest = cgroup_path;

	*container = (struct container){};
	for (char *end = above; *end;) {
		struct container inner;

		end = strchrnul(end + 1, '/');
		*end = '\0';
		container_identify(&inner, above);
		*end = cgroup_path[end - above];
		if (supersedes(&inner, container)) {
			container_free(container);
			*container = inner;
			rest = cgroup_path + (end - above);
		} else {
			container_free(&inner);
		}
	}
	free(above);
	return rest;
}

/* A static pod's uid is a hash of its manifest, and has no dashes. */
static bool is_static_pod(const char *path)
{
	char *uid = find_pod_uid(path, true);
	const bool is_static = uid && !strchr(uid, '-');

	free(uid);
	return is_static;
}

static bool is_called(const struct container *c, const char *name)
{
	return (c->name && !strcmp(name, c->name)) ||
	       (c->is_sandbox && !strcmp(name, SANDBOX_RESERVED_NAME));
}

/* POD or NAMESPACE/POD for a pod, and NAMESPACE/POD/CONTAINER for what is in it. */
static enum match match_in_pod(const struct container *c, const char *path, const char *name)
{
	const char *slash = strchr(name, '/'), *pod = slash ? slash + 1 : name;
	const size_t length = strcspn(pod, "/");
	const char *inner = pod[length] ? pod + length + 1 : NULL;

	if (slash && (strncmp(name, c->namespace, slash - name) || c->namespace[slash - name]))
		return MATCH_NONE;
	if (inner ? !is_called(c, inner) : c->id || c->name)
		return MATCH_NONE;
	if (!strncmp(pod, c->pod, length) && !c->pod[length])
		return slash ? MATCH_NAME : MATCH_POD;
	if (!is_static_pod(path))
		return pod_is_of(c->pod, pod, length) ? MATCH_WORKLOAD : MATCH_NONE;
	return !strncmp(pod, c->pod, length) && c->pod[length] == '-' ? MATCH_STATIC_POD :
									MATCH_NONE;
}

enum match container_match(const struct container *c, const char *path, const char *name,
			   size_t min_prefix)
{
	const size_t length = strlen(name);

	if ((c->label && !strcmp(name, c->label)) || is_called(c, name))
		return MATCH_NAME;
	if (c->id && length >= min_prefix && !strncmp(name, c->id, length))
		return MATCH_ID;
	return c->pod && c->namespace ? match_in_pod(c, path, name) : MATCH_NONE;
}

char *container_workload_label(const struct container *c)
{
	struct container all = *c;
	char *label;

	if (!c->pod || !c->namespace)
		return NULL;
	all.pod = xstrndup(c->pod, pod_name_parse(c->pod).workload);
	label = make_label(&all);
	free(all.pod);
	return label;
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

char *container_long_label(const char *path, const char *otherwise)
{
	struct container container;
	const char *rest = container_enclosing(&container, path);
	char *inside = container.label ? xasprintf("%s%s", container.label, rest) : NULL;
	char *name = container_label(path, inside ?: otherwise);

	free(inside);
	container_free(&container);
	return name;
}

struct container container_copy(const struct container *c)
{
	return (struct container){
		xstrdup(c->id), xstrdup(c->name), xstrdup(c->pod), xstrdup(c->namespace),
		xstrdup(c->label), c->is_sandbox,
	};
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
