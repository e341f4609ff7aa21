# SPDX-License-Identifier: GPL-2.0
#
# Rates are seconds each second, summed over a cgroup's threads. A summary calls a cgroup by its
# title, which containers and pods have, or else by its path.
groups:
  - name: cgperf
    rules:
      # Time on a CPU, with or without --per-cpu.
      - record: id:cgperf_cpu_seconds:rate5m
        expr: sum by (instance, id) (rate(cgperf_cpu_seconds_total[5m]))

      # Pressure counts for every cgroup above the stalled one too. These keep a cgroup only if its
      # children do not explain its pressure. The root, slices and the kubelet's classes only
      # hold other cgroups, so they are left out.
      - record: id:cgperf_memory_pressure:rate5m
        expr: |
          rate(cgperf_subtree_memory_stall_seconds_total{
            id!~"/|.*[.]slice|.*/kubepods(/burstable|/besteffort)?"}[5m]) > 0.1
          unless on (instance, id)
            sum by (instance, id) (rate(cgperf_subtree_memory_stall_seconds_total[5m]))
            - on (instance, id) label_replace(sum by (instance, parent) (label_replace(
                rate(cgperf_subtree_memory_stall_seconds_total[5m]),
                "parent", "$1", "id", "(.+)/[^/]+")), "id", "$1", "parent", "(.*)") <= 0.1

      - record: id:cgperf_io_pressure:rate5m
        expr: |
          rate(cgperf_subtree_io_stall_seconds_total{
            id!~"/|.*[.]slice|.*/kubepods(/burstable|/besteffort)?"}[5m]) > 0.25
          unless on (instance, id)
            sum by (instance, id) (rate(cgperf_subtree_io_stall_seconds_total[5m]))
            - on (instance, id) label_replace(sum by (instance, parent) (label_replace(
                rate(cgperf_subtree_io_stall_seconds_total[5m]),
                "parent", "$1", "id", "(.+)/[^/]+")), "id", "$1", "parent", "(.*)") <= 0.25

      # The largest cause of a cgroup's lost time, if that is over half as much as it ran.
      - record: id:cgperf_held_back:rate5m
        expr: |
          topk by (instance, id) (1, sum by (instance, id, cause) (
            label_replace(rate(cgperf_throttled_seconds_total[5m]), "cause", "cpu.max", "", "")
            or label_replace(rate(cgperf_neighbor_wait_seconds_total{neighbor!="self"}[5m]),
                             "cause", "its neighbors", "", "")
            or label_replace(rate(cgperf_memory_wait_seconds_total[5m]), "cause", "memory", "", "")
            or label_replace(rate(cgperf_disk_wait_seconds_total[5m]), "cause", "a disk", "", "")
          ) > 0.1) > on (instance, id) group_left id:cgperf_cpu_seconds:rate5m / 2

      - alert: NoisyNeighbor
        expr: rate(cgperf_neighbor_wait_seconds_total{neighbor!="self"}[5m]) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ or $labels.title $labels.id }} waits {{ $value | humanizeDuration }} each second
            for a CPU, behind
            {{ if eq $labels.neighbor "/" }}the kernel's threads or other tasks of the root cgroup
            {{- else if eq $labels.neighbor "unknown" }}cgroups that the exporter cannot name
            {{- else }}{{ or $labels.neighbor_title $labels.neighbor }}{{ end }}

      # Only the module knows whose cpu.max it was.
      - alert: CgroupThrottled
        expr: |
          rate(cgperf_quota_wait_seconds_total{quota!="unknown"}[5m]) > 0.1
          or on (instance, id) rate(cgperf_throttled_seconds_total[5m]) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ or $labels.title $labels.id }} is throttled {{ $value | humanizeDuration }} each
            second by
            {{ if not $labels.quota }}a cpu.max
            {{- else if eq $labels.quota $labels.id }}its own cpu.max
            {{- else }}the cpu.max of {{ or $labels.quota_title $labels.quota }}{{ end }}

      # The metrics do not say whose limit or whose load is behind the next three.
      - alert: CgroupMemoryStalled
        expr: clamp_max(id:cgperf_memory_pressure:rate5m, 1)
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ or $labels.title $labels.id }} waits for memory {{ $value | humanizePercentage }}
            of the time; cgperf why on {{ $labels.instance }} looks for the culprit

      - alert: CgroupIoStalled
        expr: clamp_max(id:cgperf_io_pressure:rate5m, 1)
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ or $labels.title $labels.id }} waits for I/O {{ $value | humanizePercentage }}
            of the time; cgperf why on {{ $labels.instance }} looks for the culprit

      # For what pressure does not show, as on a kernel that runs without it.
      - alert: CgroupDiskBlocked
        expr: |
          rate(cgperf_disk_wait_seconds_total{id!="/"}[5m]) > 0.5
          > on (instance, id) group_left id:cgperf_cpu_seconds:rate5m / 2
          unless on (instance, id) id:cgperf_io_pressure:rate5m
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ or $labels.title $labels.id }} is blocked on a disk {{ $value | humanizeDuration }}
            each second; cgperf why on {{ $labels.instance }} looks for the culprit

      # A device's interrupts have no sender, and may serve the cgroup itself. So they must take
      # more of its time.
      - alert: CgroupInterrupted
        expr: |
          rate(cgperf_sender_irq_seconds_total{id!="/",sender!~"self|unknown"}[5m]) > 0.1
          > on (instance, id) group_left id:cgperf_cpu_seconds:rate5m / 4
          or on (instance, id)
          rate(cgperf_irq_seconds_total{id!="/"}[5m]) - rate(cgperf_own_irq_seconds_total[5m]) > 0.1
          > on (instance, id) group_left id:cgperf_cpu_seconds:rate5m / 2
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ or $labels.title $labels.id }} loses {{ $value | humanizeDuration }} each second to
            interrupts{{ if $labels.sender }} for the packets of
            {{ or $labels.sender_title $labels.sender }}{{ end }}

      - alert: CgroupCpuStolen
        expr: |
          rate(cgperf_steal_seconds_total{id!="/"}[5m]) > 0.1
          > on (instance, id) group_left id:cgperf_cpu_seconds:rate5m / 10
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ or $labels.title $labels.id }} loses {{ $value | humanizeDuration }} each second to
            the hypervisor of {{ $labels.instance }}

      # Every client waits for its server, so that alone is no alert. The server must have lost
      # enough time to explain half of the wait, or else half of the wall time. Replies under 5 ms
      # are fast, and those over a second may be long polls.
      - alert: DependencyHeldBack
        expr: |
          (
            rate(cgperf_peer_reply_wait_seconds_total[5m]) > 0.25
            and rate(cgperf_peer_reply_wait_seconds_total[5m])
                / rate(cgperf_peer_replies_total[5m]) > 0.005 < 1
          ) + on (instance, peer) group_left (cause)
            0 * label_replace(id:cgperf_held_back:rate5m, "peer", "$1", "id", "(.*)")
          and ignoring (cause)
          clamp_max(rate(cgperf_peer_reply_wait_seconds_total[5m]), 1) / 2
          < on (instance, peer) group_left
            label_replace(id:cgperf_held_back:rate5m, "peer", "$1", "id", "(.*)")
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ or $labels.title $labels.id }} waits {{ $value | humanizeDuration }} each second
            for replies from {{ or $labels.peer_title $labels.peer }}, which is held back by
            {{ $labels.cause }}

      # The same for locks.
      - alert: LockHolderHeldBack
        expr: |
          (
            rate(cgperf_holder_lock_wait_seconds_total[5m]) > 0.25
            and rate(cgperf_holder_lock_wait_seconds_total[5m])
                / rate(cgperf_holder_lock_waits_total[5m]) > 0.005 < 1
          ) + on (instance, holder) group_left (cause)
            0 * label_replace(id:cgperf_held_back:rate5m, "holder", "$1", "id", "(.*)")
          and ignoring (cause)
          clamp_max(rate(cgperf_holder_lock_wait_seconds_total[5m]), 1) / 2
          < on (instance, holder) group_left
            label_replace(id:cgperf_held_back:rate5m, "holder", "$1", "id", "(.*)")
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ or $labels.title $labels.id }} waits {{ $value | humanizeDuration }} each second
            for locks of {{ or $labels.holder_title $labels.holder }}, which is held back by
            {{ $labels.cause }}

      # A cgroup may be paused on purpose. It matters once it leaves requests without an answer.
      - alert: DependencyStopped
        expr: |
          rate(cgperf_peer_unanswered_seconds_total[5m]) > 0.5
          and on (instance, peer) label_replace(
            rate(cgperf_stopped_seconds_total[5m]) > 0.5
            and on (instance, id) id:cgperf_cpu_seconds:rate5m == 0,
            "peer", "$1", "id", "(.*)")
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ or $labels.title $labels.id }} gets no answer from
            {{ or $labels.peer_title $labels.peer }}, which is frozen or stopped

      - alert: CgperfDegraded
        expr: rate(cgperf_degradations_total[5m]) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The figures of {{ $labels.instance }} are not exact; run cgperf doctor there"

      - alert: CgperfModuleDown
        expr: cgperf_module_up == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The cgperf module is not loaded on {{ $labels.instance }}"
