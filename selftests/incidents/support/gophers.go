// SPDX-License-Identifier: GPL-2.0

// Sixteen goroutines each work for 5 ms, all at once, and print a dot. Then it rests for 100 ms.
package main

import (
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"
	"unsafe"
)

const threadClock = 3 // CLOCK_THREAD_CPUTIME_ID

func cpuTime() time.Duration {
	var now syscall.Timespec

	syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, threadClock, uintptr(unsafe.Pointer(&now)), 0)
	return time.Duration(now.Nano())
}

func work(burst *sync.WaitGroup) {
	defer burst.Done()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for end := cpuTime() + 5*time.Millisecond; cpuTime() < end; {
	}
	os.Stdout.WriteString(".")
}

func main() {
	for {
		var burst sync.WaitGroup

		for i := 0; i < 16; i++ {
			burst.Add(1)
			go work(&burst)
		}
		burst.Wait()
		time.Sleep(100 * time.Millisecond)
	}
}
