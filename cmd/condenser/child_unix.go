//go:build unix

package main

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// exitBySignal is what shells add to the number of the signal that ended a command.
const exitBySignal = 128

var (
	// A terminal sends these to the agent itself, which shares our process group.
	keyboardSignals = []os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTSTP}
	otherSignals    = []os.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGCONT}
)

// runChild runs the agent on our terminal. It passes signals on, and stops when the agent does, as after Ctrl+Z.
func runChild(child *exec.Cmd) (ending, error) {
	keyboard, others := make(chan os.Signal, len(keyboardSignals)), make(chan os.Signal, len(otherSignals))
	signal.Notify(keyboard, keyboardSignals...)
	defer signal.Stop(keyboard)
	// What nohup has us ignore, the agent is to ignore too.
	signal.Notify(others, slices.DeleteFunc(slices.Clone(otherSignals), signal.Ignored)...)
	defer signal.Stop(others)
	// A closed stderr must not end the gateway under the agent.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if err := child.Start(); err != nil {
		return ending{}, err
	}
	ended := make(chan ending)
	go func() { ended <- waitFor(child.Process.Pid) }()
	for {
		select {
		case received := <-keyboard:
			if !inForeground() {
				_ = child.Process.Signal(received)
			}
		case received := <-others:
			_ = child.Process.Signal(received)
		case end := <-ended:
			return end, nil
		}
	}
}

func waitFor(pid int) ending {
	for {
		var status syscall.WaitStatus
		_, err := syscall.Wait4(pid, &status, syscall.WUNTRACED, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return ending{status: 1}
		case status.Stopped():
			// Without a terminal no shell waits for us to stop, and none would wake us.
			if inForeground() {
				_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
			}
		case status.Signaled():
			return ending{status: exitBySignal + int(status.Signal()), signal: status.Signal()}
		default:
			return ending{status: status.ExitStatus()}
		}
	}
}

func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}

// repeat ends this process by the signal that ended the agent, so that a shell's loop stops as it would have.
// Go answers the other signals with a stack trace, so they are told by the status alone.
func (e ending) repeat() {
	switch e.signal {
	case syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL:
		signal.Reset(e.signal)
		_ = syscall.Kill(os.Getpid(), e.signal)
		time.Sleep(time.Second)
	}
}
