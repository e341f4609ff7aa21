# SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note
---
name: cgperf
protocol: genetlink-legacy
uapi-header: linux/cgperf.h
version: 1

doc: >-
  Time, counters and run-queue waits by cgroup, thread and region. The header
  has the full rules and each command's errors. Times are in nanoseconds.

definitions:
  -
    name: name-max
    type: const
    value: 63
  -
    name: path-max
    type: const
    value: 255
  -
    name: tasks-id
    type: const
    value: 1
  -
    name: max-blamed
    type: const
    value: 32
  -
    name: max-cpu-times
    type: const
    value: 32
  -
    name: wait-buckets
    type: const
    value: 36
  -
    name: call-buckets
    type: const
    value: 120
  -
    name: stall-rate
    type: const
    value: 500
  -
    name: max-stalls
    type: const
    value: 128
  -
    name: max-stretches
    type: const
    value: 30
  -
    name: max-culprits
    type: const
    value: 48
  -
    name: max-slices
    type: const
    value: 2048
  -
    name: max-sleeps
    type: const
    value: 8
  -
    name: max-peers
    type: const
    value: 48
  -
    name: nr-items
    type: const
    value: 14
  -
    name: owner-kind
    type: enum
    name-prefix: cgperf-owner-
    entries: [cgroup, tasks, thread]
  -
    name: word
    type: enum
    name-prefix: cgperf-word-
    entries: [none, enabled, disabled]
  -
    name: counter-state
    type: enum
    name-prefix: cgperf-counter-
    entries: [empty, 'on', 'off', error]
  -
    name: item
    type: enum
    name-prefix: cgperf-item-
    entries: [irq, own-irq, steal, behind-irq, behind-kernel, disk, memory,
              kernel, stopped, lock, woken, reply, replies, unanswered]
  -
    name: observe-flags
    type: flags
    name-prefix: cgperf-f-
    entries: [regions, process-scope, inherit, keep-removed, waits, sum-cpus,
              cpu-times, watched-counts, blame, call-times, account,
              dependencies]
  -
    name: features
    type: flags
    name-prefix: cgperf-feature-
    entries: [prctl, waits, voluntary, unthrottle, follow, stalls, replies]
  -
    name: blame
    type: struct
    members:
      -
        name: id
        type: u64
      -
        name: parent
        type: u64
      -
        name: time
        type: u64
  -
    name: cpu-time
    type: struct
    members:
      -
        name: cpu
        type: u32
      -
        name: reserved
        type: u32
      -
        name: time
        type: u64
  -
    name: stretch
    type: struct
    members:
      -
        name: start
        type: u64
      -
        name: end
        type: u64
      -
        name: quota
        type: u64
      -
        name: cpu
        type: u32
      -
        name: throttled
        type: u32
  -
    name: culprit
    type: struct
    members:
      -
        name: cgroup
        type: u64
      -
        name: time
        type: u64
      -
        name: pid
        type: u32
      -
        name: tid
        type: u32
      -
        name: comm
        type: string
        len: 16
  -
    name: slice
    type: struct
    members:
      -
        name: start
        type: u64
      -
        name: end
        type: u64
      -
        name: cgroup
        type: u64
      -
        name: cpu
        type: u32
      -
        name: number
        type: u32
      -
        name: pid
        type: u32
      -
        name: tid
        type: u32
      -
        name: comm
        type: string
        len: 16
  -
    name: peer
    type: struct
    members:
      -
        name: id
        type: u64
      -
        name: parent
        type: u64
      -
        name: time
        type: u64
      -
        name: count
        type: u64
      -
        name: address
        type: binary
        len: 16
      -
        name: port
        type: u16
      -
        name: item
        type: u16
        enum: item
      -
        name: reserved
        type: u32
  -
    name: call-sleep
    type: struct
    members:
      -
        name: cgroup
        type: u64
      -
        name: time
        type: u64
      -
        name: item
        type: u32
        enum: item
      -
        name: reserved
        type: u32

attribute-sets:
  -
    name: cgperf
    attributes:
      -
        name: pad
        type: pad
      -
        name: version
        type: string
        doc: The module's release.
      -
        name: features
        type: u32
        enum: features
      -
        name: limits
        type: nest
        nested-attributes: limit
      -
        name: bytes
        type: u64
        doc: The memory that the module holds.
      -
        name: owner-kind
        type: u32
        enum: owner-kind
      -
        name: flags
        type: u32
        enum: observe-flags
      -
        name: cpus
        type: binary
        sub-type: u32
        doc: CPU n is bit n % 32 of element n / 32.
      -
        name: nr-counters
        type: u32
        doc: How many slots there are for lent counters.
      -
        name: cpu
        type: u32
      -
        name: counter-fds
        type: binary
        sub-type: s32
        doc: A perf event for each slot, or -1.
      -
        name: cgroup-id
        type: u64
        doc: The inode number of the cgroup's directory.
      -
        name: cgroup-fd
        type: s32
        doc: The cgroup's open directory.
      -
        name: pid
        type: u32
      -
        name: tid
        type: u32
      -
        name: on-exec
        type: flag
        doc: Start counting at the process's next exec.
      -
        name: word
        type: u32
        enum: word
      -
        name: name
        type: string
        doc: A region's name.
      -
        name: summary
        type: nest
        nested-attributes: summary
      -
        name: lent
        type: nest
        nested-attributes: lent
      -
        name: owner
        type: nest
        nested-attributes: owner
      -
        name: row
        type: nest
        nested-attributes: row
      -
        name: slot
        type: u32
        doc: An index into counter-fds.
      -
        name: over
        type: u64
        doc: A stall is longer than this.
      -
        name: event-fd
        type: s32
        doc: An eventfd, signalled when there are stalls to read.
      -
        name: region
        type: string
        doc: The path of a region whose slow calls are the stalls.
      -
        name: with-slices
        type: flag
      -
        name: dropped
        type: u64
        doc: Stalls that got no record.
      -
        name: dropped-time
        type: u64
      -
        name: slices
        type: binary
        doc: An array of struct slice.
      -
        name: stall
        type: nest
        nested-attributes: stall
      -
        name: with-ongoing
        type: flag
  -
    name: limit
    attributes:
      -
        name: pad
        type: pad
      -
        name: bytes
        type: u64
        doc: The module's parameter max_bytes.
      -
        name: observers
        type: u32
      -
        name: counters
        type: u32
        doc: Slots of one observer.
      -
        name: removed
        type: u32
        doc: Removed owners that are kept for one observer.
      -
        name: regions
        type: u32
        doc: Paths in use by one user.
  -
    name: summary
    attributes:
      -
        name: pad
        type: pad
      -
        name: clock
        type: u64
        doc: CLOCK_MONOTONIC when the CPUs had answered.
      -
        name: misplaced
        type: u64
        doc: Times that an ancestor was charged, or a region left out.
      -
        name: lost
        type: u64
        doc: Labels and watches that were dropped for want of memory.
      -
        name: rebased
        type: u64
        doc: Times that a lent counter stepped back.
      -
        name: overflow
        type: u64
        doc: Owners that were folded unseen despite keep-removed.
  -
    name: lent
    attributes:
      -
        name: cpu
        type: u32
      -
        name: states
        type: binary
        sub-type: u8
        doc: A counter-state for each slot.
  -
    name: owner
    attributes:
      -
        name: pad
        type: pad
      -
        name: id
        type: u64
      -
        name: parent
        type: u64
        doc: Absent at the root.
      -
        name: name
        type: string
        doc: The thread's comm, or the name of the cgroup's directory.
      -
        name: removed
        type: flag
      -
        name: pid
        type: u32
      -
        name: tid
        type: u32
  -
    name: row
    attributes:
      -
        name: pad
        type: pad
      -
        name: cpu
        type: u32
        doc: Absent in a sum over CPUs.
      -
        name: word
        type: u32
        enum: word
      -
        name: region
        type: string
        doc: The path of nested regions.
      -
        name: folded
        type: flag
        doc: The row is the share of removed children.
      -
        name: first-enable
        type: flag
        doc: A process that had no word enabled itself.
      -
        name: time
        type: u64
        doc: Time on a CPU.
      -
        name: switches
        type: u64
        doc: Times that a task left a CPU.
      -
        name: calls
        type: u64
        doc: Times that the region was begun.
      -
        name: counts
        type: binary
        sub-type: u64
        doc: The raw count of each slot.
      -
        name: wait
        type: u64
        doc: Time runnable but not running.
      -
        name: wait-throttled
        type: u64
        doc: The part of the wait that cpu.max caused.
      -
        name: wait-histogram
        type: binary
        sub-type: u64
        doc: Element n counts waits from 2^n to 2^(n+1) ns.
      -
        name: blame
        value: 15
        type: binary
        sub-type: u64
        doc: An array of struct blame, for the unthrottled wait.
      -
        name: quotas
        type: binary
        sub-type: u64
        doc: An array of struct blame, for the throttled wait.
      -
        name: voluntary
        type: u64
        doc: The switches in which the task went to sleep.
      -
        name: cpu-times
        type: binary
        doc: An array of struct cpu-time.
      -
        name: call-wall
        type: u64
        doc: The time from begin to end of the region's calls.
      -
        name: call-run
        type: u64
      -
        name: call-wait
        type: u64
      -
        name: call-throttled
        type: u64
      -
        name: call-longest
        type: u64
        doc: The longest call since the last dump.
      -
        name: call-histogram
        type: binary
        sub-type: u64
        doc: Element n counts calls from (4 + n % 4) << (6 + n / 4) ns on.
      -
        name: wait-longest
        type: u64
        doc: The longest wait since the last dump.
      -
        name: items
        type: binary
        sub-type: u64
        doc: More of the account, by enum item.
      -
        name: peers
        type: binary
        doc: An array of struct peer.
  -
    name: stall
    attributes:
      -
        name: pad
        type: pad
      -
        name: end
        type: u64
        doc: By CLOCK_MONOTONIC.
      -
        name: length
        type: u64
      -
        name: cgroup
        type: u64
      -
        name: cpu
        type: u32
      -
        name: pid
        type: u32
      -
        name: tid
        type: u32
      -
        name: comm
        type: string
      -
        name: region
        type: string
      -
        name: run
        type: u64
      -
        name: wait
        type: u64
      -
        name: throttled
        type: u64
      -
        name: others
        type: u64
        doc: The wait behind threads too many to name.
      -
        name: idle
        type: u64
        doc: The wait while the CPU was idle.
      -
        name: unexplained
        type: u64
        doc: The wait of which nothing is known.
      -
        name: stretches
        type: binary
        doc: An array of struct stretch.
      -
        name: culprits
        type: binary
        doc: An array of struct culprit.
      -
        name: ongoing
        type: flag
        doc: The wait has not ended.
      -
        name: sleeps
        type: binary
        doc: An array of struct call-sleep.

operations:
  list:
    -
      name: info
      doc: Get the version, features and limits.
      attribute-set: cgperf
      do:
        reply:
          attributes: [version, features, limits, flags, bytes]
    -
      name: observe
      doc: Make this socket an observer until it is closed. Needs CAP_PERFMON.
      attribute-set: cgperf
      do:
        request:
          attributes: [owner-kind, flags, cpus, nr-counters]
    -
      name: lend
      doc: >-
        Lend the counters of one CPU. There is a reply only to NLM_F_ECHO, and
        only if a counter is refused.
      attribute-set: cgperf
      do:
        request:
          attributes: [cpu, counter-fds]
        reply:
          attributes: [slot]
    -
      name: watch
      doc: Select a cgroup, or add a thread or a process.
      attribute-set: cgperf
      do:
        request:
          attributes: [cgroup-id, cgroup-fd, pid, tid, on-exec]
        reply:
          attributes: [cgroup-id]
    -
      name: read
      doc: >-
        Get the totals of a subtree as one row, or dump each owner followed by
        its rows.
      attribute-set: cgperf
      do:
        request:
          attributes: [cgroup-id, cgroup-fd, cpu]
        reply:
          attributes: [summary, row]
      dump:
        request:
          attributes: [cgroup-id, cgroup-fd]
        reply:
          attributes: [summary, lent, owner, row]
    -
      name: label
      doc: Set the word of a thread, a process or a cgroup.
      attribute-set: cgperf
      do:
        request:
          attributes: [word, cgroup-id, cgroup-fd, pid, tid]
    -
      name: region-begin
      doc: Enter a region with the calling thread.
      attribute-set: cgperf
      do:
        request:
          attributes: [name]
    -
      name: region-end
      doc: Leave the region that the calling thread entered last.
      attribute-set: cgperf
      do: {}
    -
      name: watch-stalls
      doc: Ask for a record of each long wait, or of each slow call of a region.
      attribute-set: cgperf
      do:
        request:
          attributes: [over, event-fd, cgroup-id, cgroup-fd, region, name,
                       with-slices, with-ongoing]
    -
      name: read-stalls
      doc: Take the stalls that are kept.
      attribute-set: cgperf
      dump:
        reply:
          attributes: [dropped, dropped-time, slices, stall]
