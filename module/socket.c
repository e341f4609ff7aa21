// SPDX-License-Identifier: GPL-2.0
/*
 * Requests on TCP and Unix stream sockets. No payload is read.
 *
 * The two ends of a TCP connection are matched by their initial sequence numbers. Those pass
 * unchanged through veth, bridges and address translation, and it does not matter on which CPU
 * or in which context a segment is received. The client's socket tells when it last sent, so an
 * answer that also acknowledges the request needs no earlier event. If a bare acknowledgement
 * comes first, that opens the request.
 *
 * Unix sockets have no tracepoints, so two kprobes see them send and close.
 */

#include <linux/fdtable.h>
#include <linux/kprobes.h>
#include <linux/magic.h>
#include <net/af_unix.h>
#include <net/ipv6.h>
#include <net/tcp.h>
#include <trace/events/sock.h>
#include <trace/events/tcp.h>

#include "compat.h"
#include "hook.h"
#include "request.h"
#include "socket.h"

/* The first observer looks at so many descriptors, and connections that wait to be accepted. */
#define MAX_ADOPTED	(256 * 1024)
/* So many empty places in a table of descriptors count as one descriptor. */
#define EMPTY_PER_FILE	16
/* A process's locks are dropped after so many. */
#define ADOPTED_AT_ONCE	256

static bool sees_unix __ro_after_init;

static __always_inline u64 cgroup_of(const struct task_struct *task)
{
	u64 id;

	rcu_read_lock();
	id = cgroup_id(cgperf_task_cgroup(task));
	rcu_read_unlock();
	return id;
}

/*
 * An accepted socket inherits the backlog of its listener. That can be 0, but then the bytes tell:
 * only a client counts its SYN among those that were acknowledged.
 */
static __always_inline bool is_server(const struct sock *sk)
{
	const struct tcp_sock *tp = (const struct tcp_sock *)sk;

	return sk->sk_max_ack_backlog || (u32)(tp->bytes_acked + tp->snd_nxt - tp->snd_una) ==
					 (u32)(tp->bytes_sent - tp->bytes_retrans);
}

/* The sequence numbers of the client's and of the server's first byte. */
static __always_inline u64 key_of(const struct sock *sk, bool of_server)
{
	const struct tcp_sock *tp = (const struct tcp_sock *)sk;
	const u32 ours = tp->snd_una - tp->bytes_acked + !of_server;
	const u32 theirs = tp->rcv_nxt - tp->bytes_received;

	return of_server ? (u64)theirs << 32 | ours | 1 : (u64)ours << 32 | theirs | 1;
}

/* Fills in @client, but for the figures that a booking sets. */
static __always_inline void tcp_client(struct sock *sk, struct cgperf_client *client)
{
	struct in6_addr address;

	ipv6_addr_set_v4mapped(sk->sk_daddr, &address);
#if IS_ENABLED(CONFIG_IPV6)
	if (sk->sk_family == AF_INET6)
		address = sk->sk_v6_daddr;
#endif
	client->key = key_of(sk, false);
	client->cgroup = cgperf_sock_cgroup(sk);
	client->server.id = 0;
	client->server.parent = 0;
	memcpy(client->server.address, &address, sizeof(address));
	client->server.port = ntohs(sk->sk_dport);
	client->server.reserved = 0;
}

/* Before an established socket takes in a segment. */
static void on_segment(void *unused, struct sock *sk, cgperf_probed_skb skb)
{
	const struct tcp_sock *tp = tcp_sk(sk);
	struct cgperf_client client;
	u64 sent = 0;

	if (is_server(sk) || sk->sk_kern_sock)
		return;
	/* The kernel checks the segment later, and drops one that acknowledges too much. */
	if (after(TCP_SKB_CB(skb)->ack_seq, tp->snd_nxt))
		return;
	if (after(TCP_SKB_CB(skb)->ack_seq, tp->snd_una))
		sent = tp->first_tx_mstamp * NSEC_PER_USEC;
	tcp_client(sk, &client);
	if (skb->len > __tcp_hdrlen((const struct tcphdr *)skb->data) &&
	    after(TCP_SKB_CB(skb)->end_seq, tp->rcv_nxt))
		cgperf_request_answer(&client, sent);
	else if (sent)
		cgperf_request_open(&client, sent, true);
}

/* A listener may have been made by another cgroup, as with systemd, so the reader is the server. */
static void on_read(void *unused, struct sock *sk)
{
	if (is_server(sk) && in_task())
		cgperf_request_name_server(key_of(sk, true), cgroup_of(current));
}

static bool is_tcp(const struct sock *sk)
{
	return sk->sk_type == SOCK_STREAM && sk->sk_protocol == IPPROTO_TCP &&
	       (sk->sk_family == AF_INET || sk->sk_family == AF_INET6);
}

static void on_state(void *unused, const struct sock *changing, const int old, const int new)
{
	struct sock *sk = (struct sock *)changing;
	struct cgperf_client client;

	if ((old != TCP_ESTABLISHED && new != TCP_ESTABLISHED) || !is_tcp(sk))
		return;
	if (old == TCP_SYN_RECV) {
		/* A server that is frozen never reads, so until then it goes by its socket. */
		cgperf_request_name_server(key_of(sk, true), cgroup_id(cgperf_sock_cgroup(sk)));
	} else if (old == TCP_ESTABLISHED && !is_server(sk)) {
		tcp_client(sk, &client);
		cgperf_request_close(&client);
	}
}

/* The end of a request comes first, and so goes last. */
static struct cgperf_hook hooks[] = {
	CGPERF_HOOK(inet_sock_set_state, on_state),
	CGPERF_HOOK(tcp_rcv_space_adjust, on_read),
	CGPERF_HOOK(tcp_probe, on_segment),
	{}
};

/* The other end of a connected Unix stream, which @sk holds; or NULL. */
static struct sock *unix_other(struct sock *sk)
{
	return sk && sk->sk_family == AF_UNIX && sk->sk_type == SOCK_STREAM ?
	       READ_ONCE(unix_sk(sk)->peer) : NULL;
}

/* Its key is its inode's number, as its address is soon used again. Needs RCU. */
static bool unix_end(struct sock *sk, struct cgperf_client *client)
{
	struct socket *socket = READ_ONCE(sk->sk_socket);

	if (!socket)
		return false;
	*client = (struct cgperf_client){
		(u64)SOCK_INODE(socket)->i_ino << 1, cgperf_sock_cgroup(sk)
	};
	return client->key;
}

/*
 * Fills in @client if @sk has connected to @other: an accepted socket has its listener's name, and
 * a client has none.
 */
static bool unix_client(struct sock *sk, struct sock *other, struct cgperf_client *client)
{
	return !READ_ONCE(unix_sk(sk)->addr) && READ_ONCE(unix_sk(other)->addr) &&
	       unix_end(sk, client);
}

/* Until it answers, the server is taken to be the process that listened. Needs RCU. */
static void open_unix_request(struct sock *sk, struct cgperf_client *client, bool replace)
{
	const struct task_struct *listener = pid_task(READ_ONCE(sk->sk_peer_pid), PIDTYPE_TGID);

	/* It expects no answer, as on a service's stream to the journal. */
	if (READ_ONCE(sk->sk_shutdown) & RCV_SHUTDOWN)
		return;
	client->server.id = listener ? cgroup_of(listener) : 0;
	cgperf_request_open(client, ktime_get_ns(), replace);
}

static struct kprobe send_probe;

static int on_unix(struct kprobe *probe, struct pt_regs *regs)
{
	struct sock *sk = ((struct socket *)cgperf_first_argument(regs))->sk;
	struct sock *other = unix_other(sk);
	struct cgperf_client client;

	if (!other)
		return 0;
	/* A kprobe that is a bare int3 counts as an NMI, and may take no lock. */
	if (in_nmi()) {
		atomic_long_inc(&cgperf_requests_missed);
		/* It is a close, or an answer: a sender that has a name is the server. */
		if (probe != &send_probe || READ_ONCE(unix_sk(sk)->addr))
			WRITE_ONCE(cgperf_unix_close_missed, 1);
		return 0;
	}
	rcu_read_lock();
	if (probe != &send_probe) {
		/* Either may be the client, which can have taken a name since it asked. */
		if (unix_end(sk, &client))
			cgperf_request_close(&client);
		if (unix_end(other, &client))
			cgperf_request_close(&client);
	} else if (unix_client(sk, other, &client)) {
		open_unix_request(sk, &client, true);
	} else if (unix_client(other, sk, &client)) {
		client.server.id = cgroup_of(current);
		cgperf_request_answer(&client, 0);
	}
	rcu_read_unlock();
	return 0;
}

static struct kprobe send_probe = {
	.symbol_name = "unix_stream_sendmsg",
	.pre_handler = on_unix,
	.flags = KPROBE_FLAG_DISABLED,
};

static struct kprobe release_probe = {
	.symbol_name = "unix_release",
	.pre_handler = on_unix,
	.flags = KPROBE_FLAG_DISABLED,
};

static struct kprobe *probes[] = { &send_probe, &release_probe };

/* Whether a client has sent since it last received. Those two times are only in jiffies. */
static bool awaits_answer(const struct sock *sk)
{
	const struct tcp_sock *tp = (const struct tcp_sock *)sk;
	const u32 received = tp->inet_conn.icsk_ack.lrcvtime;

	if (!tp->bytes_sent || !tp->bytes_received)
		return tp->bytes_sent;
	if (tp->lsndtime != received)
		return after(tp->lsndtime, received);
	/* The last segment was a bare acknowledgement, and new data was acknowledged that late. */
	return tp->snd_wl1 == tp->rcv_nxt &&
	       tcp_clock_us() - tp->delivered_mstamp + jiffies_to_usecs(2) <
	       (u64)(tcp_jiffies32 - received) * jiffies_to_usecs(1);
}

struct adoption {
	u64 cgroup;	/* of the process at hand */
	long budget;
};

/*
 * Processes come in the order of their births, so the server is the youngest that holds the socket.
 * The lock keeps a request from being opened after its answer. If a system call has the socket,
 * the probes are about to fire.
 */
static void adopt_tcp(struct sock *sk, struct adoption *adoption)
{
	struct request_sock_queue *queue = &inet_csk(sk)->icsk_accept_queue;
	struct cgperf_client client;
	int state;

	spin_lock_bh(&sk->sk_lock.slock);
	state = sock_owned_by_user_nocheck(sk) ? TCP_CLOSE : sk->sk_state;
	if (state == TCP_LISTEN) {
		spin_lock(&queue->rskq_lock);
		for (struct request_sock *req = queue->rskq_accept_head;
		     req && --adoption->budget > 0; req = req->dl_next)
			cgperf_request_name_server(key_of(req->sk, true), adoption->cgroup);
		spin_unlock(&queue->rskq_lock);
	} else if (state == TCP_ESTABLISHED && is_server(sk)) {
		cgperf_request_name_server(key_of(sk, true), adoption->cgroup);
	} else if (state == TCP_ESTABLISHED && awaits_answer(sk)) {
		tcp_client(sk, &client);
		cgperf_request_open(&client, ktime_get_ns(), false);
	}
	spin_unlock_bh(&sk->sk_lock.slock);
}

static int adopt_file(const void *data, struct file *file, unsigned int fd)
{
	struct adoption *adoption = (struct adoption *)data;
	const bool is_socket = file_inode(file)->i_sb->s_magic == SOCKFS_MAGIC &&
			       !(file->f_mode & FMODE_PATH);
	struct sock *sk = is_socket ? ((struct socket *)file->private_data)->sk : NULL;
	struct sock *other = sees_unix ? unix_other(sk) : NULL;
	struct cgperf_client client;

	if (sk && is_tcp(sk)) {
		adopt_tcp(sk, adoption);
	} else if (other && sk_wmem_alloc_get(sk) && unix_client(sk, other, &client)) {
		open_unix_request(sk, &client, false);
		/* If the server has read it meanwhile, its answer may have come before we opened. */
		if (!sk_wmem_alloc_get(sk))
			cgperf_request_close(&client);
	}
	return --adoption->budget <= 0 || !(adoption->budget % ADOPTED_AT_ONCE) ? fd + 1 : 0;
}

/* Returns the descriptor at which to go on, or 0. A table too large for the budget is left out. */
static int adopt_some(struct task_struct *process, int first, struct adoption *adoption)
{
	long cost = 0;
	int next = 0;

	task_lock(process);
	if (process->files && !first)
		cost = files_fdtable(process->files)->max_fds / EMPTY_PER_FILE;
	if (cost < adoption->budget) {
		adoption->budget -= cost;
		next = iterate_fd(process->files, first, adopt_file, adoption);
	}
	task_unlock(process);
	return next;
}

/* Finds the requests that are open already. Against a frozen server there will be no others. */
static void adopt_all(void)
{
	struct adoption adoption = { .budget = MAX_ADOPTED };
	struct task_struct *process;

	rcu_read_lock();
	for_each_process(process) {
		int next = 0;

		adoption.cgroup = cgroup_of(process);
		do {
			next = adopt_some(process, next, &adoption);
		} while (next);
	}
	rcu_read_unlock();
}

unsigned long cgperf_sockets_missed(void)
{
	return atomic_long_read(&cgperf_requests_missed) + READ_ONCE(send_probe.nmissed) +
	       READ_ONCE(release_probe.nmissed);
}

int cgperf_sockets_start(void)
{
	int err;

	if (!IS_ENABLED(CONFIG_SOCK_CGROUP_DATA))
		return 0;
	err = cgperf_requests_create();
	if (err)
		return err;
	err = cgperf_hooks_attach(hooks);
	if (err) {
		cgperf_requests_destroy();
		return err;
	}
	err = sees_unix ? enable_kprobe(&release_probe) ?: enable_kprobe(&send_probe) : 0;
	if (err)
		cgperf_sockets_stop();
	else
		adopt_all();
	return err;
}

void cgperf_sockets_stop(void)
{
	if (!IS_ENABLED(CONFIG_SOCK_CGROUP_DATA))
		return;
	if (sees_unix) {
		disable_kprobe(&send_probe);
		disable_kprobe(&release_probe);
	}
	cgperf_hooks_detach(hooks);
	cgperf_hooks_synchronize();
	cgperf_requests_destroy();
}

void __init cgperf_sockets_init(bool use_kprobes)
{
	sees_unix = use_kprobes && IS_ENABLED(CONFIG_HAVE_FUNCTION_ARG_ACCESS_API) &&
		    !register_kprobes(probes, ARRAY_SIZE(probes));
}

void cgperf_sockets_exit(void)
{
	if (sees_unix)
		unregister_kprobes(probes, ARRAY_SIZE(probes));
}
