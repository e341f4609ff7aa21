// SPDX-License-Identifier: GPL-2.0
/* Containers get their names from the files that each runtime leaves, on a host that is made up. */
#include <sys/stat.h>

#include "cli/alloc.h"
#include "kselftest_harness.h"
#include "target/container.h"
#include "target/host.h"
#include "target/tree.h"

#define ID		"ab34567890123456789012345678901234567890123456789012345678901234"
#define OTHER		"cd34567890123456789012345678901234567890123456789012345678901234"
#define UID		"12345678-9abc-def0-1234-56789abcdef0"
#define POD_SLICE	"kubepods-burstable-pod12345678_9abc_def0_1234_56789abcdef0.slice"
#define POD		"/kubepods.slice/kubepods-burstable.slice/" POD_SLICE
#define ANN		"/user.slice/user-1000.slice/user@1000.service/user.slice"
#define DOCKER		"/system.slice/docker-" ID ".scope"
#define PODMAN		"/machine.slice/libpod-" ID ".scope"

/* Files, as a path and its contents. */
#define IN_DOCKER(root)	root "/containers/" ID "/config.v2.json", "{\"Name\": \"/web\"}"
#define LIST(name)	"[{\"id\": \"" ID "\", \"names\": [\"" name "\"]}]"
#define IN_PODMAN(root)	root "/overlay-containers/containers.json", LIST("web")
#define IN_NERDCTL(root) root "/1935db59/names/default/web", ID
#define KUBELET		"var/log/pods/shop_cart_" UID "/app", "", \
			"var/log/containers/cart_shop_app-" ID ".log", ""

struct host {
	const char *cgroup, *label;
	const char *files[8];
};

/* A command line is given with "|" for its zeros. */
static void write_file(const char *root, const char *name, const char *text)
{
	char *path = xasprintf("%s/%s", root, name);
	FILE *file;

	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	file = fopen(path, "w");
	for (; *text; text++)
		putc(*text == '|' ? '\0' : *text, file);
	fclose(file);
	free(path);
}

static void check(struct __test_metadata *_metadata, const struct host *hosts, size_t count)
{
	for (const struct host *host = hosts; host < hosts + count; host++) {
		char root[] = "/tmp/host.XXXXXX", *label;

		ASSERT_NE(mkdtemp(root), NULL);
		setenv(HOST_ROOT_VARIABLE, root, 1);
		write_file(root, "etc/passwd", "bob:x:1001:1001::/home/bob:/bin/sh\n"
					       "ann:x:1000:1000::/home/ann:/bin/sh\n");
		for (const char *const *file = host->files; *file; file += 2)
			write_file(root, file[0], file[1]);
		label = container_long_label(host->cgroup, "");
		EXPECT_STREQ(label, host->label)
			TH_LOG("for %s, with %s", host->cgroup, host->files[0] ?: "no files");
		free(label);
		container_expire();
		ASSERT_EQ(system("rm -r \"$" HOST_ROOT_VARIABLE "\""), 0);
	}
}

#define CHECK(...) do {						\
	static const struct host hosts[] = { __VA_ARGS__ };	\
								\
	check(_metadata, hosts, ARRAY_SIZE(hosts));		\
} while (0)

TEST(docker_keeps_its_data_anywhere)
{
	CHECK({ DOCKER, "web", { IN_DOCKER("var/lib/docker") } },
	      { DOCKER, "web", { IN_DOCKER("var/lib/docker/165536.165536") } },
	      { DOCKER, "web", { IN_DOCKER("var/snap/docker/common/var-lib-docker") } },
	      { DOCKER, "web", { IN_DOCKER("big disk"),
				 "etc/docker/daemon.json", "{\r\n \"data-root\": \"/big disk/\"\r\n}" } },
	      { DOCKER, "web", { IN_DOCKER("old"), "etc/docker/daemon.json", "{\"graph\": \"/old\"}" } },
	      { DOCKER, "web", { IN_DOCKER("srv"), "run/docker.pid", "7",
				 "proc/7/cmdline", "dockerd|-H|fd://|--data-root|/srv|" } },
	      { DOCKER, "web", { IN_DOCKER("srv"), "run/docker.pid", "7",
				 "proc/7/cmdline", "dockerd|--data-root=/srv|" } },
	      { ANN "/docker-" ID ".scope", "web", { IN_DOCKER("home/ann/.local/share/docker") } },
	      { ANN "/docker-" ID ".scope", "web", { IN_DOCKER("srv"),
		"home/ann/.config/docker/daemon.json", "{\"data-root\": \"/srv\"}" } },
	      { DOCKER, "web", { IN_DOCKER("var/lib/docker"), "etc/docker/daemon.json", "{ broken" } },
	      { DOCKER, "ab3456789012", { "etc/docker/daemon.json", "{\"data-root\": 7}" } });
}

TEST(so_does_podman)
{
	CHECK({ PODMAN, "web", { IN_PODMAN("var/lib/containers/storage") } },
	      { PODMAN, "web", { "run/containers/storage/vfs-containers/volatile-containers.json",
				 LIST("web") } },
	      { PODMAN, "web", { IN_PODMAN("srv"), "etc/containers/storage.conf",
				 "[storage]\n# graphroot = \"/no\"\n graphroot = \"/srv\" # big\r\n" } },
	      { PODMAN, "web", { IN_PODMAN("srv"), "usr/share/containers/storage.conf",
				 "graphroot='/srv'" } },
	      { ANN "/libpod-" ID ".scope", "web",
		{ IN_PODMAN("home/ann/.local/share/containers/storage") } },
	      { ANN "/libpod-" ID ".scope", "web", { IN_PODMAN("home/ann/pods"),
		"home/ann/.config/containers/storage.conf", "graphroot = \"$HOME/pods\"" } },
	      { ANN "/libpod-" ID ".scope", "web", { IN_PODMAN("scratch/ann-1000"),
		"etc/containers/storage.conf", "rootless_storage_path = \"/scratch/${USER}-$UID\"" } });
}

TEST(and_nerdctl)
{
	CHECK({ "/system.slice/nerdctl-" ID ".scope", "web", { IN_NERDCTL("var/lib/nerdctl") } },
	      { "/default/" ID, "web", { IN_NERDCTL("srv"),
					 "etc/nerdctl/nerdctl.toml", "data_root = \"/srv\"" } },
	      { ANN "/nerdctl-" ID ".scope", "web", { IN_NERDCTL("home/ann/.local/share/nerdctl") } });
}

TEST(a_user_names_only_their_own_containers)
{
	CHECK({ PODMAN, "ab3456789012", { IN_PODMAN("home/ann/.local/share/containers/storage") } },
	      { ANN "/libpod-" ID ".scope", "ab3456789012",
		{ IN_PODMAN("home/bob/.local/share/containers/storage") } });
}

#define WEB(cgroup, label) { cgroup, label, { IN_DOCKER("var/lib/docker") } }

TEST(every_cgroup_driver_is_understood)
{
	CHECK(WEB("/docker/" ID, "web"),
	      WEB("/my/parent/" ID, "web"),
	      WEB("/my.slice/docker-" ID ".scope", "web"),
	      WEB("/system.slice/system.slice:docker:" ID, "web"),
	      WEB("/libpod_parent/libpod-" ID, "web"),
	      WEB("/libpod_parent/" OTHER "/libpod-" ID, "web"),
	      WEB("/system.slice/web.service/libpod-payload-" ID, "web"),
	      WEB(PODMAN "/container", "web"),
	      WEB("/machine.slice/libpod-conmon-" ID ".scope", ""),
	      WEB("/a" ID, ""),
	      WEB("/", ""),
	      { "/lxc.payload/box", "box", {} },
	      { "/lxc/101/ns", "101/ns", {} },
	      { "/lxc.monitor.box", "", {} },
	      { POD "/crio-" ID ".scope/container", "shop/cart/app", { KUBELET } },
	      { "/kubepods/pod" UID "/crio-" ID, "shop/cart/app", { KUBELET } },
	      { "/kubepods/pod" UID "/" ID, "shop/cart/app",
		{ "var/log/containers/cart_shop_app-ab345678901234567890.log", "" } },
	      { "/system.slice/" POD_SLICE ":cri-containerd:" ID, "shop/cart/app", { KUBELET } },
	      { POD "/crio-" ID ".scope", "shop/cart/POD",
		{ "var/lib/containers/storage/overlay-containers/containers.json",
		  LIST("k8s_POD_cart_shop_" UID "_0") } });
}

TEST(what_lies_inside_belongs_to_it)
{
	CHECK({ POD "/cri-containerd-" ID ".scope/init", "shop/cart/app/init", { KUBELET } },
	      { POD "/cri-containerd-" ID ".scope/lxc.payload.x/a", "shop/cart/app/lxc.payload.x/a",
		{ KUBELET } },
	      { POD "/cri-containerd-" ID ".scope/docker/" OTHER "/a",
		"shop/cart/app/docker/" OTHER "/a", { KUBELET } },
	      { POD "/crio-conmon-" ID ".scope", "shop/cart/crio-conmon-" ID ".scope", { KUBELET } },
	      { "/lxc.payload.node" POD "/crio-" ID ".scope/a", "shop/cart/app/a", { KUBELET } },
	      { "/lxc.payload.box/system.slice/nginx.service", "box/system.slice/nginx.service", {} },
	      WEB(DOCKER "/init.scope", "web/init.scope"),
	      WEB("/system.slice/nginx.service", ""));
}

TEST(a_path_past_the_limits_is_refused)
{
	char *path = xstrdup("/"), *child, name[251] = "";
	unsigned int depth = 0;

	for (; (child = cgroup_child_path(path, "a")); path = child, depth++)
		free(path);
	EXPECT_EQ(depth, CGROUP_MAX_DEPTH);
	memset(name, 'n', sizeof(name) - 1);
	path[1] = '\0';
	for (depth = 0; (child = cgroup_child_path(path, name)); path = child, depth++)
		free(path);
	EXPECT_EQ(depth, CGROUP_MAX_PATH / sizeof(name));
	free(path);
}

TEST_HARNESS_MAIN
