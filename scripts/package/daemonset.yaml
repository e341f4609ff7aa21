# SPDX-License-Identifier: GPL-2.0
#
# The exporter on every node. Documentation/kubernetes.rst explains each privilege.
apiVersion: v1
kind: Namespace
metadata:
  name: cgperf
  labels:
    # The stricter levels allow neither hostPath volumes nor CAP_PERFMON.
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
    spec:
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      containers:
        - name: cgperf
          image: localhost/cgperf:latest  # replace it with where you have pushed yours
          args: [export, --listen, "0.0.0.0:9747"]
          env:
            - name: CGPERF_HOST_ROOT
              value: /host
          ports:
            - name: metrics
              containerPort: 9747
          readinessProbe:
            tcpSocket:
              port: metrics
          resources:
            requests:
              cpu: 10m
              memory: 32Mi
            limits:
              memory: 256Mi
          securityContext:
            # Kubernetes passes added capabilities on to root alone.
            runAsUser: 0
            capabilities:
              drop: [ALL]
              add: [PERFMON]
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - {name: cgroups, mountPath: /host/sys/fs/cgroup, readOnly: true}
            - {name: container-names, mountPath: /host/var/log/containers, readOnly: true}
            - {name: pod-names, mountPath: /host/var/log/pods, readOnly: true}
      volumes:
        - name: cgroups
          hostPath: {path: /sys/fs/cgroup, type: Directory}
        - name: container-names
          hostPath: {path: /var/log/containers, type: Directory}
        - name: pod-names
          hostPath: {path: /var/log/pods, type: Directory}
