// SPDX-License-Identifier: GPL-2.0
/* Reads the files in which Docker, Podman and the kubelet keep names. */
#include <dirent.h>
#include <jansson.h>
#include <pwd.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/file.h"
#include "cli/hash.h"
#include "target/runtime.h"

#define MAX_JSON_BYTES (64 << 20)

/* By a container's id, a pod's uid or a list that was read. */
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
}

/* Takes @path. The file may be another user's, so it must not make us wait or swell. */
static json_t *load_json(char *path)
{
	const int fd = file_open_regular(0, "%s", path);
	struct stat status;
	json_t *json;
	FILE *file;

	free(path);
	if (fd < 0)
		return NULL;
	file = fstat(fd, &status) || status.st_size > MAX_JSON_BYTES ? NULL : fdopen(fd, "r");
	if (!file) {
		close(fd);
		return NULL;
	}
	/* Docker writes limits that do not fit a signed integer. */
	json = json_loadf(file, JSON_DECODE_INT_AS_REAL, NULL);
	fclose(file);
	return json;
}

static void read_docker(const char *data, const char *id)
{
	json_t *json = load_json(xasprintf("%s/docker/containers/%s/config.v2.json", data, id));
	const char *name = json_string_value(json_object_get(json, "Name"));

	if (name)
		add(id, name + (*name == '/'), NULL, NULL);
	json_decref(json);
}

static void read_podman(const char *data)
{
	static const char *const drivers[] = { "overlay", "vfs", "btrfs", "zfs" };

	if (!add(data, NULL, NULL, NULL))
		return;
	for (size_t i = 0; i < 2 * ARRAY_SIZE(drivers); i++) {
		json_t *json = load_json(xasprintf("%s/containers/storage/%s-containers/%s.json",
						   data, drivers[i / 2],
						   i % 2 ? "volatile-containers" : "containers"));

		for (size_t n = 0; n < json_array_size(json); n++) {
			const json_t *item = json_array_get(json, n);
			const json_t *name = json_array_get(json_object_get(item, "names"), 0);
			const char *id = json_string_value(json_object_get(item, "id"));

			if (id)
				add(id, json_string_value(name), NULL, NULL);
		}
		json_decref(json);
	}
}

/* POD_NAMESPACE_NAME-ID.log */
static void parse_container_log(char *rest)
{
	const char *pod = strsep(&rest, "_"), *namespace = strsep(&rest, "_");
	char *id = rest ? strrchr(rest, '-') : NULL;

	if (!id)
		return;
	*id++ = '\0';
	add(strsep(&id, "."), rest, pod, namespace);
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
	DIR *dir;

	if (!add(directory, NULL, NULL, NULL))
		return;
	dir = opendir(directory);
	if (!dir)
		return;
	while ((entry = readdir(dir)))
		parse(entry->d_name);
	closedir(dir);
}

static void fill(struct container *container, const char *id)
{
	const struct container *entry = find(id);

	if (!entry)
		return;
	container->name = container->name ?: copy(entry->name);
	container->pod = container->pod ?: copy(entry->pod);
	container->namespace = container->namespace ?: copy(entry->namespace);
}

static void read_storage(const char *data, const char *id)
{
	read_podman(data);
	if (!find(id))
		read_docker(data, id);
}

void runtime_name_container(struct container *container, uid_t owner)
{
	const struct passwd *user;

	read_logs("/var/log/containers", parse_container_log);
	read_storage("/var/lib", container->id);
	user = find(container->id) || !owner ? NULL : getpwuid(owner);
	if (user) {
		char *data = xasprintf("%s/.local/share", user->pw_dir);

		read_storage(data, container->id);
		free(data);
	}
	fill(container, container->id);
}

void runtime_name_pod(struct container *container, const char *pod_uid)
{
	read_logs("/var/log/pods", parse_pod_log);
	fill(container, pod_uid);
}
