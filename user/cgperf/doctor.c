// SPDX-License-Identifier: GPL-2.0
/* cgperf doctor: checks the set-up, and names the cure for each problem. */
#include <cgperf.h>
#include <errno.h>
#include <glob.h>
#include <linux/capability.h>
#include <linux/cgperf.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/file.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "cli/text.h"
#include "command.h"
#include "target/connect.h"
#include "target/host.h"
#include "target/mount.h"

#define MIB (1024.0 * 1024)

enum grade { OK, NOTE, PROBLEM };

struct doctor {
	struct cgperf *module;
	struct cgperf_info info;
	bool privileged;
	bool has_problem;
};

__attribute__((format(printf, 5, 6)))
static void say(struct doctor *doctor, enum grade grade, const char *topic, const char *cure,
		const char *format, ...)
{
	static const char *const names[] = { "ok", "note", "problem" };
	static const int colors[] = { 32, 33, 31 };
	char finding[512];
	va_list args;

	va_start(args, format);
	vsnprintf(finding, sizeof(finding), format, args);
	va_end(args);
	if (terminal_has_color(stdout))
		printf("\033[%dm%-8s\033[0m", colors[grade], names[grade]);
	else
		printf("%-8s", names[grade]);
	printf(" %-20s", topic);
	text_put(stdout, finding);
	putchar('\n');
	if (cure)
		printf("%29s-> %s\n", "", cure);
	doctor->has_problem |= grade == PROBLEM;
}

/* Empty if it cannot be read. Good until the next call. */
static const char *first_line(const char *path)
{
	static char text[256];

	file_read_text(path, text, sizeof(text));
	text[strcspn(text, "\n")] = '\0';
	return text;
}

static void check_module(struct doctor *d)
{
	const struct cgperf_info *info;

	d->module = cgperf_open();
	info = d->module ? cgperf_info(d->module) : NULL;
	if (!info) {
		if (!d->module && errno == ENOENT)
			say(d, PROBLEM, "module",
			    "sudo modprobe cgperf, or: make && sudo insmod build/cgperf.ko",
			    "not loaded, so only stock events can be counted");
		else
			say(d, PROBLEM, "module", MODULE_RELOAD, "%s", cgperf_reason());
		say(d, OK, "version", NULL, "the tool is " CGPERF_VERSION);
		cgperf_close(d->module);
		d->module = NULL;
		return;
	}
	d->info = *info;
	if (info->bytes > info->max_bytes / 10 * 9)
		say(d, PROBLEM, "module",
		    "echo BYTES | sudo tee /sys/module/cgperf/parameters/max_bytes",
		    "holds %.1f of its %.1f MiB; figures degrade when that is used up",
		    info->bytes / MIB, info->max_bytes / MIB);
	else
		say(d, OK, "module", NULL, "loaded, and may use %.0f MiB", info->max_bytes / MIB);
	if (module_matches(info))
		say(d, OK, "version", NULL, "tool and module are " CGPERF_VERSION);
	else
		say(d, PROBLEM, "version", MODULE_MISMATCH_CURE,
		    "the tool is " CGPERF_VERSION " and cannot use the loaded module, which is %s",
		    info->version);
}

static bool has_capability(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3];

	return !syscall(SYS_capget, &header, data) &&
	       data[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

static void check_privileges(struct doctor *d)
{
	const char *map = first_line("/proc/self/uid_map");

	if (*map && !strstr(map, " 4294967295")) {
		say(d, PROBLEM, "privileges", "run cgperf on the host: sudo cgperf ...",
		    "in a user namespace, where even root may not observe");
		return;
	}
	d->privileged = has_capability(CAP_PERFMON) || has_capability(CAP_SYS_ADMIN);
	if (!d->privileged)
		say(d, PROBLEM, "privileges", "sudo cgperf ...",
		    "observing needs CAP_PERFMON or CAP_SYS_ADMIN");
	else if (d->module && cgperf_observe(d->module, CGPERF_OWNER_CGROUP, 0, NULL, NULL))
		say(d, PROBLEM, "privileges", "pgrep -a cgperf, and stop those that are not needed",
		    "%s", cgperf_reason());
	else
		say(d, OK, "privileges", NULL, "may observe");
}

/* 0 or an errno value. */
static int try_event(const char *name)
{
	struct cgperf_self *self = cgperf_self_open(name);

	if (!self)
		return errno;
	cgperf_self_close(self);
	return 0;
}

static void check_paranoid(struct doctor *d)
{
	static const char topic[] = "perf_event_paranoid";
	const int err = try_event("page-faults:u");
	const char *level = first_line("/proc/sys/kernel/perf_event_paranoid");

	if (!*level)
		say(d, PROBLEM, topic, "boot a kernel with CONFIG_PERF_EVENTS=y",
		    "this kernel has no perf events");
	else if (err && (d->privileged || atoi(level) <= 2))
		say(d, PROBLEM, topic, "in a container, allow perf_event_open: --cap-add PERFMON",
		    "is %s, but no event opens: %s", level, strerror(err));
	else if (err)
		say(d, PROBLEM, topic, "sudo sysctl kernel.perf_event_paranoid=2",
		    "is %s, so you cannot count even your own commands", level);
	else if (d->privileged || atoi(level) <= 0)
		say(d, OK, topic, NULL, "is %s, which does not limit you", level);
	else
		say(d, NOTE, topic, "sudo sysctl kernel.perf_event_paranoid=0",
		    "is %s, so you can count only your own tasks%s", level,
		    atoi(level) > 1 ? ", in user mode" : "");
}

static void check_cgroups(struct doctor *d)
{
	const struct cgroup_mount *mount = cgroup_mount_find();

	if (!mount->directory)
		say(d, PROBLEM, "cgroups", mount->has_v1 ?
		    "add systemd.unified_cgroup_hierarchy=1 to the kernel's command line" :
		    "sudo mount -t cgroup2 none /sys/fs/cgroup",
		    mount->has_v1 ? "only v1 is mounted" : "v2 is not mounted");
	else if (mount->has_v1)
		say(d, NOTE, "cgroups", NULL, "hybrid; only the v2 hierarchy at %s is counted",
		    mount->directory);
	else
		say(d, OK, "cgroups", NULL, "v2 at %s", mount->directory);
}

static void check_pmu(struct doctor *d)
{
	if (try_event("page-faults:u"))
		say(d, NOTE, "PMU", NULL, "not checked, as no event can be opened");
	else if (try_event("cycles:u"))
		say(d, NOTE, "PMU",
		    "in a virtual machine, turn its PMU on (QEMU: -cpu host,pmu=on)",
		    "none; time and software events work, hardware events do not");
	else
		say(d, OK, "PMU", NULL, "hardware events can be counted");
}

static void check_kprobes(struct doctor *d)
{
	if (!d->module)
		say(d, NOTE, "kprobes", NULL, "not checked without the module");
	else if (!(d->info.features & CGPERF_FEATURE_PRCTL))
		say(d, PROBLEM, "kprobes",
		    "load the module without prctl=0, on a kernel with CONFIG_KPROBES=y",
		    "not available, so neither throttles nor a program's prctl are seen");
	else if (!(d->info.features & CGPERF_FEATURE_UNTHROTTLE))
		say(d, NOTE, "kprobes", NULL,
		    "none could be set on throttles, so throttled time comes from cpu.stat");
	else if (!strcmp(first_line("/sys/kernel/debug/kprobes/enabled"), "0"))
		say(d, PROBLEM, "kprobes", "echo 1 | sudo tee /sys/kernel/debug/kprobes/enabled",
		    "turned off, so neither throttles nor a program's prctl are seen");
	else
		say(d, OK, "kprobes", NULL, "throttles and a program's prctl are seen");
}

static bool is_ubuntu(const char *key)
{
	char *systems = host_setting("/etc", "os-release", key);
	const bool found = systems && strstr(systems, "ubuntu");

	free(systems);
	return found;
}

/* The certificate of the key that DKMS signs with: the one in its settings, or the default. */
static char *dkms_certificate(void)
{
	static const char ubuntu[] = "/var/lib/shim-signed/mok/MOK.der";
	char *path = NULL;
	glob_t files = {};

	glob("/etc/dkms/framework.conf", 0, NULL, &files);
	glob("/etc/dkms/framework.conf.d/*.conf", GLOB_APPEND, NULL, &files);
	for (size_t i = files.gl_pathc; i && !path; i--)
		path = host_setting("", files.gl_pathv[i - 1], "mok_certificate");
	globfree(&files);
	if (!path && (is_ubuntu("ID") || is_ubuntu("ID_LIKE") || !access(ubuntu, F_OK)))
		return xstrdup(ubuntu);
	return path ?: xstrdup("/var/lib/dkms/mok.pub");
}

static void ask_for_signature(struct doctor *d)
{
	char *certificate = dkms_certificate();
	char *cure = xasprintf("enrol DKMS's key: sudo mokutil --import %s", certificate);

	say(d, PROBLEM, "lockdown", cure,
	    "only signed modules load (Secure Boot?); others get EKEYREJECTED or EPERM");
	free(cure);
	free(certificate);
}

static void check_lockdown(struct doctor *d)
{
	const bool must_sign = *first_line("/sys/module/module/parameters/sig_enforce") == 'Y';
	const char *modes = first_line("/sys/kernel/security/lockdown");

	if (strstr(modes, "[confidentiality]"))
		say(d, PROBLEM, "lockdown", "boot with lockdown=integrity",
		    "confidentiality, which forbids kprobes and sampling the kernel");
	else if ((strstr(modes, "[integrity]") || must_sign) && !d->module)
		ask_for_signature(d);
	else if (strstr(modes, "[integrity]"))
		say(d, OK, "lockdown", NULL, "integrity, and the module is loaded");
	else if (*modes)
		say(d, OK, "lockdown", NULL, "none");
	else
		say(d, NOTE, "lockdown", "sudo mount -t securityfs none /sys/kernel/security",
		    "not checked, as /sys/kernel/security/lockdown cannot be read");
}

int doctor_main(int argc, char **argv)
{
	static const struct argp argp = {
		.doc = "Check the set-up, and say what to type for each problem."
	};
	struct doctor doctor = {};

	options_parse(&argp, argc, argv, NULL);
	check_module(&doctor);
	check_privileges(&doctor);
	check_paranoid(&doctor);
	check_cgroups(&doctor);
	check_pmu(&doctor);
	check_kprobes(&doctor);
	check_lockdown(&doctor);
	cgperf_close(doctor.module);
	return doctor.has_problem || fflush(stdout);
}
