// SPDX-License-Identifier: GPL-2.0
/*
 * distant DEVICE MS: plays a TCP server on another machine, behind a tun device that exists.
 *
 * It accepts connections to any address and port, and answers each request with one byte: at once,
 * or after SIGUSR1 that many milliseconds later. It has no socket, so the kernel cannot tell it
 * from a remote peer. It keeps no state either, since a tun device loses no packets.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct packet {
	struct iphdr ip;
	struct tcphdr tcp;
	char data[1500];
};

static volatile sig_atomic_t is_slow;

static void slow_down(int signal)
{
	is_slow = 1;
}

static uint32_t add_words(const void *start, size_t size)
{
	const uint8_t *bytes = start;
	uint32_t sum = 0;

	for (size_t i = 0; i < size; i++)
		sum += i % 2 ? bytes[i] : bytes[i] << 8;
	return sum;
}

static uint16_t checksum(uint32_t sum)
{
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return htons(~sum);
}

/* Acknowledges @received bytes of @in, and sends @size bytes. */
static void reply(int tun, const struct packet *in, size_t received, size_t size)
{
	const size_t tcp_size = sizeof(in->tcp) + size, total = sizeof(in->ip) + tcp_size;
	struct packet out = {
		.ip = { .version = 4, .ihl = 5, .tot_len = htons(total), .ttl = 64,
			.protocol = IPPROTO_TCP, .saddr = in->ip.daddr, .daddr = in->ip.saddr },
		.tcp = { .source = in->tcp.dest, .dest = in->tcp.source, .seq = in->tcp.ack_seq,
			 .ack_seq = htonl(ntohl(in->tcp.seq) + received), .doff = 5,
			 .syn = in->tcp.syn, .ack = 1, .psh = size > 0, .window = htons(65535) },
		.data = "!",
	};
	const uint32_t pseudo_header = add_words(&out.ip.saddr, 4) + add_words(&out.ip.daddr, 4) +
				       IPPROTO_TCP + tcp_size;

	out.ip.check = checksum(add_words(&out.ip, sizeof(out.ip)));
	out.tcp.check = checksum(pseudo_header + add_words(&out.tcp, tcp_size));
	if (write(tun, &out, total) < 0)
		err(1, "write");
}

int main(int argc, char **argv)
{
	struct ifreq device = { .ifr_flags = IFF_TUN | IFF_NO_PI };
	struct packet in;
	int tun;

	if (argc != 3)
		errx(1, "usage: distant DEVICE MS");
	snprintf(device.ifr_name, sizeof(device.ifr_name), "%s", argv[1]);
	tun = open("/dev/net/tun", O_RDWR);
	if (tun < 0 || ioctl(tun, TUNSETIFF, &device))
		err(1, "%s", argv[1]);
	signal(SIGUSR1, slow_down);
	dprintf(STDOUT_FILENO, ".");
	while (read(tun, &in, sizeof(in)) > 0) {
		size_t received;

		if (in.ip.version != 4 || in.ip.ihl != 5 || in.ip.protocol != IPPROTO_TCP)
			continue;
		received = ntohs(in.ip.tot_len) - sizeof(in.ip) - in.tcp.doff * 4;
		if (in.tcp.syn) {
			reply(tun, &in, 1, 0);
		} else if (received) {
			reply(tun, &in, received, 0);
			if (is_slow)
				usleep(atoi(argv[2]) * 1000);
			reply(tun, &in, received, 1);
		}
	}
	err(1, "read");
}
