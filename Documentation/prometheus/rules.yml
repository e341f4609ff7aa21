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

      - alert: CgperfModuleDown
        expr: cgperf_module_up == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The cgperf module is not loaded on {{ $labels.instance }}"
