// SPDX-License-Identifier: GPL-2.0

// churn MILLISECONDS [locked|unlocked]: spins in main.churn. With a second argument it takes turns
// in main.section, between prctl(ENABLE) and prctl(DISABLE), and in main.outside.
package main

import (
	"os"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

const disable, enable = 31, 32

var sink uint64

//go:noinline
func churn() {
	for i := uint64(0); i < 200000; i++ {
		sink = sink*31 + i
	}
}

//go:noinline
func section() {
	for i := 0; i < 10; i++ {
		churn()
		time.Sleep(10 * time.Microsecond)
	}
}

//go:noinline
func outside() {
	for {
		churn()
		runtime.Gosched()
	}
}

func main() {
	ms, _ := strconv.Atoi(os.Args[1])
	end := time.Now().Add(time.Duration(ms) * time.Millisecond)
	gated := len(os.Args) > 2

	if gated {
		go outside()
		go outside()
		if os.Args[2] == "locked" {
			runtime.LockOSThread()
		}
	}
	for time.Now().Before(end) {
		if !gated {
			churn()
			continue
		}
		syscall.RawSyscall(syscall.SYS_PRCTL, enable, 0, 0)
		section()
		syscall.RawSyscall(syscall.SYS_PRCTL, disable, 0, 0)
	}
}
