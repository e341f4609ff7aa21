// SPDX-License-Identifier: GPL-2.0
/* Containers get their names from the files that each runtime leaves, on a host that is made up. */
#include <dirent.h>
#include <sys/stat.h>

#include "cli/alloc.h"
#include "kselftest_harness.h"
#include "target/container.h"
#include "target/host.h"
#include "target/mount.h"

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

/* Most hosts have no cgroups. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

struct host {
	const char *cgroup, *label;
	const char *files[8];
	const char *cgroups[4];		/* in the order in which they were made */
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

static int compare_inodes(const struct dirent **a, const struct dirent **b)
{
	return ((*a)->d_ino > (*b)->d_ino) - ((*a)->d_ino < (*b)->d_ino);
}

static int is_spare(const struct dirent *entry)
{
	return !strncmp(entry->d_name, "spare", 5);
}

/* Only cgroupfs gives out inodes in order, so spare directories are sorted and then renamed. */
static void make_cgroups(char *root, const char *const *cgroups)
{
	struct dirent **spares;
	int count;

	*(struct cgroup_mount *)cgroup_mount_find() =
		(struct cgroup_mount){ .directory = root, .root = "/" };
	for (char name[] = "spare0/x"; name[5] < '3'; name[5]++)
		write_file(root, name, "");
	count = scandir(root, &spares, is_spare, compare_inodes);
	for (int i = 0; i < count && cgroups[i]; i++) {
		char *from = xasprintf("%s/%s", root, spares[i]->d_name);
		char *to = xasprintf("%s%s", root, cgroups[i]);

		write_file(root, cgroups[i], "");
		unlink(to);
		rename(from, to);
		free(from);
		free(to);
	}
	while (count > 0)
		free(spares[--count]);
	free(spares);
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
		make_cgroups(root, host->cgroups);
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
	      { POD "/crio-" ID ".scope", "shop/cart/sandbox",
		{ "var/lib/containers/storage/overlay-containers/containers.json",
		  LIST("k8s_POD_cart_shop_" UID "_0") } });
}

TEST(what_lies_inside_belongs_to_it)
{
	CHECK({ POD "/cri-containerd-" ID ".scope/init", "shop/cart/app/init", { KUBELET } },
	      { POD "/cri-containerd-" ID ".scope/lxc.payload.x/a",
		"shop/cart/app/lxc.payload.x/a",
		{ KUBELET } },
	      { POD "/cri-containerd-" ID ".scope/docker/" OTHER "/a",
		"shop/cart/app/docker/" OTHER "/a", { KUBELET } },
	      { POD "/crio-conmon-" ID ".scope", "shop/cart/crio-conmon-" ID ".scope", { KUBELET } },
	      { "/lxc.payload.node" POD "/crio-" ID ".scope/a", "shop/cart/app/a", { KUBELET } },
	      { "/lxc.payload.box/system.slice/nginx.service", "box/system.slice/nginx.service", {} },
	      WEB(DOCKER "/init.scope", "web/init.scope"),
	      WEB("/system.slice/nginx.service", ""));
}

#define PAUSE		POD "/cri-containerd-" OTHER ".scope"
#define APP		POD "/cri-containerd-" ID ".scope"
#define NO_LINK		"var/log/pods/shop_cart_" UID "/app", ""
#define PLAIN(id)	"/kubepods/burstable/pod" UID "/" id
#define BESIDE(id)	"/system.slice/" POD_SLICE ":cri-containerd:" id
#define CRIO(id)	POD "/crio-" id ".scope"

TEST(the_sandbox_is_the_first_in_its_pod_and_has_no_log)
{
	CHECK({ PAUSE, "shop/cart/sandbox", { KUBELET }, { PAUSE, APP } },
	      { PAUSE, "shop/cart/sandbox", { NO_LINK }, { PAUSE } },
	      { PLAIN(OTHER), "shop/cart/sandbox", { KUBELET }, { PLAIN(OTHER), PLAIN(ID) } },
	      { BESIDE(OTHER), "shop/cart/sandbox", { KUBELET },
		{ DOCKER, BESIDE(OTHER), BESIDE(ID) } },
	      { CRIO(OTHER), "shop/cart/sandbox", { KUBELET }, { CRIO(OTHER), CRIO(ID) } });
}

TEST(no_other_container_is_called_the_sandbox)
{
	CHECK({ APP, "shop/cart/ab3456789012", { NO_LINK }, { PAUSE, APP } },
	      { APP, "shop/cart/ab3456789012", { NO_LINK }, { PAUSE } },
	      { APP, "shop/cart/app", { KUBELET }, { APP } },
	      { CRIO(ID), "shop/cart/ab3456789012", { NO_LINK }, { CRIO(ID), CRIO(OTHER) } },
	      { PAUSE, "shop/cart/POD", { "var/log/pods/shop_cart_" UID "/sandbox/0.log", "" },
		{ PAUSE } });
}

static enum match match_pod(const char *path, const char *pod, const char *name)
{
	const struct container container = { .pod = (char *)pod, .namespace = "shop" };

	return container_match(&container, path, name, 3);
}

#define LONG	"a-name-of-fifty-bytes-which-helm-charts-often-give"

TEST(a_workload_is_known_by_the_names_of_its_pods)
{
	static const struct { const char *pod, *name; enum match kind; } cases[] = {
		{ "cart-7d9f8b6c5d-x2x4q", "shop/cart", MATCH_WORKLOAD },
		{ "cart-7d9f8b6c-x2x4q", "cart", MATCH_WORKLOAD },
		{ "cart-7d9f8b6c5d-x2x4q", "shop/cart-7d9f8b6c5d", MATCH_WORKLOAD },
		{ "cart-x2x4q", "shop/cart", MATCH_WORKLOAD },
		{ "cart-29971030-x2x4q", "shop/cart", MATCH_WORKLOAD },
		{ "cart-0", "shop/cart", MATCH_WORKLOAD },
		{ "cart-12", "shop/cart", MATCH_WORKLOAD },
		{ LONG "-7d9f8b6x2x4q", "shop/" LONG, MATCH_WORKLOAD },
		{ LONG "-2997103x2x4q", "shop/" LONG, MATCH_WORKLOAD },
		{ LONG "-to-you-x2x4q", "shop/" LONG "-to-you", MATCH_WORKLOAD },
		{ LONG "-to-thosx2x4q", "shop/" LONG "-to-those-who-ask", MATCH_WORKLOAD },
		{ LONG "-to-thosx2x4q", "shop/" LONG "-to", MATCH_NONE },
		{ LONG "-to-thosx2x4q", "shop/" LONG "-to-thosb2b4q", MATCH_NONE },
		{ "cart-7d9f8b6c5d-x2x4q", "mall/cart", MATCH_NONE },
		{ "cart-7d9f8b6c5d-x2x4q", "sho/cart", MATCH_NONE },
		{ "cart-7d9f8b6c5d-x2x4q", "shop/car", MATCH_NONE },
		{ "cart-7d9f8b6c5d-x2x4q", "shop/cart/app", MATCH_NONE },
		{ "cart-api-7d9f8b6c5d-x2x4q", "shop/cart", MATCH_NONE },
		{ "cart-db-7d9f8b6c5d-x2x4q", "shop/cart", MATCH_NONE },
		{ "cart-2-7d9f8b6c5d-x2x4q", "shop/cart", MATCH_NONE },
		{ "cart-db-x2x4q", "shop/cart", MATCH_NONE },
		{ "cart-db-0", "shop/cart", MATCH_NONE },
		{ "cart-20261230-x2x4q", "shop/cart", MATCH_NONE },
		{ "cart-redis", "shop/cart", MATCH_NONE },
		{ "cart-01", "shop/cart", MATCH_NONE },
		{ "cart-node", "shop/cart", MATCH_NONE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const enum match kind = match_pod(POD, cases[i].pod, cases[i].name);

		EXPECT_EQ(kind, cases[i].kind)
			TH_LOG("%s for %s", cases[i].name, cases[i].pod);
	}
}

TEST(a_static_pod_is_known_without_its_node)
{
	const char *path = "/kubepods/burstable/pod123456789abcdef0123456789abcdef0";

	EXPECT_EQ(match_pod(path, "etcd-node-1", "shop/etcd"), MATCH_STATIC_POD);
	EXPECT_EQ(match_pod(path, "etcd-node-1", "shop/etc"), MATCH_NONE);
	EXPECT_EQ(match_pod(POD, "etcd-node-1", "shop/etcd"), MATCH_NONE);
}

TEST_HARNESS_MAIN
