# SPDX-License-Identifier: GPL-2.0
groups:
  - name: cgperf
    rules:
      - alert: NoisyNeighbor
        expr: rate(cgperf_neighbor_wait_seconds_total{neighbor!="self"}[5m]) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.id }} waits {{ $value | humanizeDuration }} each second
            behind {{ $labels.neighbor }}

      - alert: CgroupThrottled
        expr: rate(cgperf_throttled_seconds_total[5m]) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.id }} is held back by cpu.max, not by a neighbor"

      # A stall counts for every cgroup above it too, so the root and slices are left out.
      - alert: CgroupMemoryStalled
        expr: rate(cgperf_subtree_memory_stall_seconds_total{id!~"/|.*[.]slice"}[5m]) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.id }} waits for memory {{ $value | humanizePercentage }} of the time"

      - alert: CgroupIoStalled
        expr: rate(cgperf_subtree_io_stall_seconds_total{id!~"/|.*[.]slice"}[5m]) > 0.25
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.id }} waits for I/O {{ $value | humanizePercentage }} of the time"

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
