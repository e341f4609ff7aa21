# SPDX-License-Identifier: GPL-2.0
#
# The exporter and the history on every node. Documentation/kubernetes.rst explains each privilege.
apiVersion: v1
kind: Namespace
metadata:
  name: cgperf
  labels:
    # The stricter levels allow no hostPID, hostPath volumes or CAP_PERFMON.
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: cgperf
  namespace: cgperf
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: cgperf
  template:
    metadata:
      labels:
        app.kubernetes.io/name: cgperf
      annotations:
        # 'kubectl exec' goes to the container that has the history.
        kubectl.kubernetes.io/default-container: log
    spec:
      automountServiceAccountToken: false
      hostPID: true
      priorityClassName: system-node-critical
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      containers:
        - name: cgperf
          image: localhost/cgperf:latest
          # The brackets take an address of either family.
          args: [export, --listen, "[$(POD_IP)]:9747"]
          env:
            - {name: CGPERF_HOST_ROOT, value: /host}
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
          ports:
            - {name: metrics, containerPort: 9747}
          readinessProbe:
            tcpSocket: {port: metrics}
            timeoutSeconds: 10
          # The request is its share of a full node. A limit on CPU would only delay its answers.
          resources: &resources
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 256Mi}
          securityContext: &privileges
            # Kubernetes passes added capabilities on to root alone.
            runAsUser: 0
            capabilities:
              drop: [ALL]
              add: [PERFMON]
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - &cgroups {name: cgroups, mountPath: /host/sys/fs/cgroup, readOnly: true}
            - &containers {name: containers, mountPath: /host/var/log/containers, readOnly: true}
            - &pods {name: pods, mountPath: /host/var/log/pods, readOnly: true}
        - name: log
          image: localhost/cgperf:latest
          args: [log]
          env:
            - {name: CGPERF_HOST_ROOT, value: /host}
          resources: *resources
          securityContext: *privileges
          volumeMounts:
            - *cgroups
            - *containers
            - *pods
            - {name: history, mountPath: /var/lib/cgperf}
      volumes:
        - {name: cgroups, hostPath: {path: /sys/fs/cgroup, type: Directory}}
        - {name: containers, hostPath: {path: /var/log/containers, type: Directory}}
        - {name: pods, hostPath: {path: /var/log/pods, type: Directory}}
        - {name: history, hostPath: {path: /var/lib/cgperf, type: DirectoryOrCreate}}
