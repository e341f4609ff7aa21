// SPDX-License-Identifier: GPL-2.0
/*
 * Finds where each container engine keeps its data, and reads names there. No daemon is asked: its
 * socket would give the reader all of root's powers. Paths here are the host's; see host.h.
 */
#include <dirent.h>
#include <jansson.h>
#include <limits.h>
#include <pwd.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/file.h"
#include "cli/hash.h"
#include "target/engine.h"
#include "target/host.h"

/* The folders may be an ordinary user's, who must not keep root's tools busy. */
#define MAX_ENTRIES 10000

struct user {
	uid_t uid;
	const char *login;
	/* Where the engines look by default; for a user, as the XDG specification has it. */
	const char *home, *config, *data, *run;
	const char **docker_roots;
	size_t nr_docker_roots;
	struct hash names;		/* by id; NULL for one that was looked for in vain */
	struct hash folders;		/* those that have been listed */
	unsigned int nr_entries;	/* in them */
};

typedef void entry_reader(struct user *user, const char *folder, const char *name);

static struct hash users = { .value_size = sizeof(struct user) }, texts;

/* Takes @text, and keeps it until engine_expire(). */
static const char *keep(char *text)
{
	const char *kept = text ? hash_intern(&texts, text) : NULL;

	free(text);
	return kept;
}

static const char *join(const char *folder, const char *name)
{
	return keep(xasprintf("%s/%s", folder, name));
}

static void add_name(struct user *user, const char *id, const char *name)
{
	if (id)
		*(const char **)hash_get(&user->names, id, strlen(id)) =
			name && *name ? hash_intern(&texts, name) : NULL;
}

static void list(struct user *user, const char *folder, entry_reader *read_entry)
{
	const struct dirent *entry;
	DIR *dir;

	if (!folder || *folder != '/' || hash_find(&user->folders, folder, strlen(folder)))
		return;
	dir = opendir(keep(xasprintf("%s%s", host_root(), folder)));
	if (!dir)
		return;
	hash_get(&user->folders, folder, strlen(folder));
	while (user->nr_entries++ < MAX_ENTRIES && (entry = readdir(dir)))
		if (*entry->d_name != '.')
			read_entry(user, folder, entry->d_name);
	closedir(dir);
}

static json_t *load_json(const char *folder, const char *name)
{
	FILE *file = host_open(folder, name);
	json_t *json;

	if (!file)
		return NULL;
	/* Docker writes limits that do not fit a signed integer. */
	json = json_loadf(file, JSON_DECODE_INT_AS_REAL, NULL);
	fclose(file);
	return json;
}

static void read_first_line(const char *folder, const char *name, char *line, size_t size)
{
	FILE *file = host_open(folder, name);

	if (!file || !fgets(line, size, file))
		*line = '\0';
	line[strcspn(line, "\n")] = '\0';
	if (file)
		fclose(file);
}

/* Docker: ROOT/containers/ID/config.v2.json, where userns-remap puts UID.GID after ROOT. */

static void visit_docker_root(struct user *user, const char *root, const char *name)
{
	if (!strcmp(name, "containers"))
		*array_push(user->docker_roots, user->nr_docker_roots) = keep(xstrdup(root));
	else if (!name[strspn(name, "0123456789.")])
		*array_push(user->docker_roots, user->nr_docker_roots) = join(root, name);
}

static void read_docker_config(struct user *user, const char *folder, const char *name)
{
	json_t *json = load_json(folder, name);

	list(user, json_string_value(json_object_get(json, "data-root") ?:
				     json_object_get(json, "graph")), visit_docker_root);
	json_decref(json);
}

/* @word is one of a command line's, which are separated by zeros. */
static const char *flag_value(const char *word, const char *flag)
{
	const size_t length = strlen(flag);

	return !strncmp(word, flag, length) && strchr("=", word[length]) ? word + length + 1 : NULL;
}

static void read_dockerd_flags(struct user *user)
{
	char pid[16], words[2 * PATH_MAX] = "";

	read_first_line(user->run, "docker.pid", pid, sizeof(pid));
	if (!*pid)
		return;
	file_read_text(keep(xasprintf("%s/proc/%d/cmdline", host_root(), atoi(pid))), words,
		       sizeof(words) - 1);
	for (const char *word = words; *word; word += strlen(word) + 1) {
		list(user, flag_value(word, "--data-root") ?: flag_value(word, "--graph") ?:
			   flag_value(word, "-g"), visit_docker_root);
		if (flag_value(word, "--config-file"))
			read_docker_config(user, "", flag_value(word, "--config-file"));
	}
}

static void find_docker(struct user *user)
{
	list(user, join(user->data, "docker"), visit_docker_root);
	read_docker_config(user, user->config, "docker/daemon.json");
	read_dockerd_flags(user);
	if (user->uid)
		return;
	list(user, "/var/snap/docker/common/var-lib-docker", visit_docker_root);
	read_docker_config(user, "/var/snap/docker/current/config", "daemon.json");
}

static void ask_docker(struct user *user, const char *id)
{
	char *file = xasprintf("containers/%s/config.v2.json", id);
	json_t *json = NULL;
	const char *name;

	for (size_t i = 0; !json && i < user->nr_docker_roots; i++)
		json = load_json(user->docker_roots[i], file);
	name = json_string_value(json_object_get(json, "Name"));
	add_name(user, id, name ? name + (*name == '/') : NULL);
	json_decref(json);
	free(file);
}

/* Podman and CRI-O: lists in ROOT/DRIVER-containers; a transient store's are in the run root. */

static void visit_podman_root(struct user *user, const char *root, const char *name)
{
	static const char *const lists[] = { "containers.json", "volatile-containers.json" };

	if (strcmp(strrchr(name, '-') ?: "", "-containers"))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		json_t *json = load_json(root, join(name, lists[i]));

		for (size_t n = 0; n < json_array_size(json); n++) {
			const json_t *item = json_array_get(json, n);
			const json_t *names = json_object_get(item, "names");

			add_name(user, json_string_value(json_object_get(item, "id")),
				 json_string_value(json_array_get(names, 0)));
		}
		json_decref(json);
	}
}

/* Replaces $HOME, $USER and $UID, with or without braces, as storage.conf allows. */
static const char *expand(const struct user *user, const char *text)
{
	char *expanded;
	size_t size;
	FILE *out;

	if (!text || strlen(text) >= PATH_MAX)
		return NULL;
	out = xopen_memstream(&expanded, &size);
	while (*text) {
		const bool braced = text[1] == '{';
		const char *name = text + 1 + braced;

		if (*text == '$' && !strncmp(name, "HOME", 4)) {
			fputs(user->home, out);
			text = name + 4;
		} else if (*text == '$' && !strncmp(name, "USER", 4)) {
			fputs(user->login, out);
			text = name + 4;
		} else if (*text == '$' && !strncmp(name, "UID", 3)) {
			fprintf(out, "%u", user->uid);
			text = name + 3;
		} else {
			putc(*text++, out);
			continue;
		}
		text += braced && *text == '}';
	}
	xclose_memstream(out);
	return keep(expanded);
}

static void read_podman_setting(struct user *user, const char *config, const char *key)
{
	list(user, expand(user, keep(host_setting(config, "containers/storage.conf", key))),
	     visit_podman_root);
}

static void read_podman(struct user *user)
{
	const char *key = user->uid ? "rootless_storage_path" : "graphroot";

	list(user, join(user->data, "containers/storage"), visit_podman_root);
	list(user, join(user->run, user->uid ? "containers" : "containers/storage"),
	     visit_podman_root);
	read_podman_setting(user, user->config, "graphroot");
	read_podman_setting(user, user->config, "runroot");
	read_podman_setting(user, "/etc", key);
	read_podman_setting(user, "/usr/share", key);
}

/* nerdctl: the id is in the file ROOT/HASH/names/NAMESPACE/NAME. */

static void visit_nerdctl_namespace(struct user *user, const char *folder, const char *name)
{
	char id[128];

	read_first_line(folder, name, id, sizeof(id));
	add_name(user, id, name);
}

static void visit_nerdctl_names(struct user *user, const char *folder, const char *namespace)
{
	list(user, join(folder, namespace), visit_nerdctl_namespace);
}

static void visit_nerdctl_root(struct user *user, const char *root, const char *hash)
{
	list(user, join(join(root, hash), "names"), visit_nerdctl_names);
}

static void read_nerdctl(struct user *user)
{
	list(user, join(user->data, "nerdctl"), visit_nerdctl_root);
	list(user, keep(host_setting(user->config, "nerdctl/nerdctl.toml", "data_root")),
	     visit_nerdctl_root);
}

/* A container's own list of users is not the host's. */
static const struct passwd *find_account(uid_t uid)
{
	const struct passwd *account = NULL;
	FILE *file;

	if (!*host_root())
		return getpwuid(uid);
	file = host_open("/etc", "passwd");
	if (!file)
		return NULL;
	while ((account = fgetpwent(file)) && account->pw_uid != uid)
		;
	fclose(file);
	return account;
}

static void read_user(struct user *user, uid_t uid)
{
	const struct passwd *account = uid ? find_account(uid) : NULL;

	*user = (struct user){
		.uid = uid, .login = "root", .home = "/root", .config = "/etc", .data = "/var/lib",
		.run = "/run", .names.value_size = sizeof(char *),
	};
	if (uid && !account)
		return;
	if (uid) {
		user->login = keep(xstrdup(account->pw_name));
		user->home = keep(xstrdup(account->pw_dir));
		user->config = join(user->home, ".config");
		user->data = join(user->home, ".local/share");
		user->run = keep(xasprintf("/run/user/%u", uid));
	}
	find_docker(user);
	read_podman(user);
	read_nerdctl(user);
}

const char *engine_name(uid_t uid, const char *id)
{
	struct user *user = hash_get(&users, &uid, sizeof(uid));

	if (!user->home)
		read_user(user, uid);
	if (!hash_find(&user->names, id, strlen(id)))
		ask_docker(user, id);
	return *(const char **)hash_find(&user->names, id, strlen(id));
}

void engine_expire(void)
{
	struct user *user;

	hash_for_each(&users, user) {
		free(user->docker_roots);
		hash_free(&user->names);
		hash_free(&user->folders);
	}
	hash_free(&users);
	hash_free(&texts);
}
