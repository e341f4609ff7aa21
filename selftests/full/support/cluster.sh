# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A Kubernetes cluster of one node in a guest, from the programs in $KUBERNETES and $ENGINES. It has
# the systemd cgroup driver, and a pod network whose first family is IPv6.

STATE=/run/cluster NODE_IP=2001:db8::1
export KUBECONFIG=$STATE/kubeconfig

# daemon COMMAND...: as a service of that name
daemon()
{
	systemd-run -q -u "$1" -E GOGC=400 -p Restart=always -p Delegate=yes -p KillMode=process \
		-p TasksMax=infinity -p "StandardOutput=append:$STATE/$1.log" "$@"
}

# One key and one token serve everybody.
write_credentials()
{
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=node \
		-addext subjectAltName=IP:127.0.0.1 -keyout $STATE/key \
		-out $STATE/certificate 2>/dev/null
	echo 'secret,admin,admin,system:masters' >$STATE/tokens
	cat >"$KUBECONFIG" <<-END
	apiVersion: v1
	kind: Config
	clusters:
	- name: guest
	  cluster: {server: "https://127.0.0.1:6443", certificate-authority: certificate}
	users: [{name: admin, user: {token: secret}}]
	contexts: [{name: guest, context: {cluster: guest, user: admin}}]
	current-context: guest
	END
}

# This etcd is too old for the server's cache, which would keep asking it for progress.
start_api_server()
{
	daemon etcd --data-dir $STATE/etcd --listen-client-urls http://127.0.0.1:2379 \
		--advertise-client-urls http://127.0.0.1:2379 \
		--listen-peer-urls http://127.0.0.1:2380 --heartbeat-interval 1000 --election-timeout 5000
	daemon kube-apiserver --etcd-servers http://127.0.0.1:2379 --bind-address 127.0.0.1 \
		--advertise-address $NODE_IP --endpoint-reconciler-type none \
		--service-cluster-ip-range 2001:db8:2::/112 --token-auth-file $STATE/tokens \
		--tls-cert-file $STATE/certificate --tls-private-key-file $STATE/key \
		--service-account-issuer node --service-account-key-file $STATE/certificate \
		--service-account-signing-key-file $STATE/key --enable-priority-and-fairness=false \
		--kubelet-preferred-address-types InternalIP --kubelet-timeout 1m \
		--watch-cache=false --feature-gates SizeBasedListCostEstimate=false
}

api_server_is_ready()
{
	sleep 2
	curl -sf --noproxy '*' --cacert $STATE/certificate -H 'Authorization: Bearer secret' \
		-o /dev/null https://127.0.0.1:6443/readyz
}

start_controllers()
{
	local options=(--kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0)

	daemon kube-controller-manager "${options[@]}" \
		--controllers daemonset,deployment,replicaset,serviceaccount
	daemon kube-scheduler "${options[@]}"
}

# start_containerd IMAGE...: archives, one of which has localhost/box:1
start_containerd()
{
	local image

	mkdir $STATE/cni
	cat >$STATE/cni/pods.conflist <<-END
	{ "cniVersion": "0.4.0", "name": "pods", "plugins": [{
	  "type": "bridge", "bridge": "cni0", "isGateway": true,
	  "ipam": { "type": "host-local", "routes": [{ "dst": "::/0" }, { "dst": "0.0.0.0/0" }],
	    "ranges": [[{ "subnet": "2001:db8:1::/64" }], [{ "subnet": "198.51.100.0/24" }]] } }] }
	END
	cat >$STATE/containerd.toml <<-END
	version = 2
	[plugins."io.containerd.grpc.v1.cri"]
	sandbox_image = "localhost/box:1"
	disable_apparmor = true
	cni = { bin_dir = "$ENGINES/usr/lib/cni", conf_dir = "$STATE/cni" }
	[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
	runtime_type = "io.containerd.runc.v2"
	options = { SystemdCgroup = true }
	END
	daemon containerd -c $STATE/containerd.toml
	wait_for test -S /run/containerd/containerd.sock
	for image; do
		ctr -n k8s.io images import "$image"
	done
}

start_kubelet()
{
	cat >$STATE/kubelet.yaml <<-END
	apiVersion: kubelet.config.k8s.io/v1beta1
	kind: KubeletConfiguration
	containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
	cgroupDriver: systemd
	tlsCertFile: $STATE/certificate
	tlsPrivateKeyFile: $STATE/key
	authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
	authorization: {mode: AlwaysAllow}
	nodeStatusUpdateFrequency: 1m
	nodeLeaseDurationSeconds: 600
	resolvConf: ""
	makeIPTablesUtilChains: false
	localStorageCapacityIsolation: false
	evictionHard: {memory.available: 10Mi}
	END
	daemon kubelet --config $STATE/kubelet.yaml --kubeconfig "$KUBECONFIG" \
		--hostname-override node --node-ip $NODE_IP,192.0.2.1 --housekeeping-interval 5m
}

# start_cluster IMAGE...
start_cluster()
{
	mkdir -p $STATE
	ln -sf "$KUBERNETES"/{etcd,kube*} /usr/local/bin/
	ip address add $NODE_IP dev lo
	ip address add 192.0.2.1 dev lo
	write_credentials
	start_api_server
	start_containerd "$@"
	wait_for api_server_is_ready
	start_controllers
	start_kubelet
	kubectl wait --for create node/node --timeout "${WAIT_SECONDS}s"
	kubectl wait --for condition=Ready node/node --timeout "${WAIT_SECONDS}s"
	# The controller that would lift this taint is not running.
	kubectl taint node node node.kubernetes.io/not-ready-
}
