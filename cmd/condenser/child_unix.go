//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// exitBySignal is what shells add to the number of the signal that ended a command.
	exitBySignal = 128
	shellPath    = "/bin/sh"
)

var (
	// agentSignals are meant for the agent, whichever of us they are sent to.
	agentSignals = []os.Signal{
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGALRM, syscall.SIGTERM,
		syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGWINCH,
	}
	// passedOn adds those of job control. They are caught only once the agent has inherited how they were handled.
	passedOn = slices.Concat(agentSignals, []os.Signal{syscall.SIGTSTP, syscall.SIGCONT})
)

// runChild runs the agent on our terminal and in our process group. Its signals stay caught afterwards,
// so that a late Ctrl+C doesn't replace the agent's exit status.
func runChild(child *exec.Cmd) (ending, error) {
	ignored := ignoredAtStart()
	signals := make(chan os.Signal, 64)
	signal.Notify(signals, agentSignals...)
	// A closed stderr must not end the gateway under the agent.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	watcher, err := startWatcher(passedOn)
	if err != nil {
		return ending{}, fmt.Errorf("the run needs %s, which can't be started: %w", shellPath, err)
	}
	defer watcher.dismiss()

	// A child inherits what its parent ignores at that moment.
	for _, each := range ignored {
		signal.Ignore(each)
	}
	if err := child.Start(); err != nil {
		return ending{}, err
	}
	signal.Notify(signals, passedOn...)
	watcher.guard(child.Process.Pid)
	return follow(child.Process, signals, watcher), nil
}

// ignoredAtStart lists the signals that nohup, or a script's "&", has us ignore.
func ignoredAtStart() []os.Signal {
	ignored := slices.DeleteFunc(slices.Clone(agentSignals), func(each os.Signal) bool { return !signal.Ignored(each) })
	// Go keeps this fact only for SIGHUP and SIGINT. A shell's "&" ignores SIGQUIT with the latter.
	if signal.Ignored(syscall.SIGINT) {
		ignored = append(ignored, syscall.SIGQUIT)
	}
	return ignored
}

// follow passes on the signals that the agent has not had itself, and stops when the agent does, until it ends.
func follow(agent *os.Process, signals <-chan os.Signal, watcher *watcher) ending {
	stops, ended := make(chan struct{}), make(chan ending)
	go func() { ended <- waitFor(agent.Pid, stops) }()
	var isStopped, wasAskedToStop bool
	for {
		select {
		case received := <-signals:
			if !watcher.alsoGot(received.(syscall.Signal)) {
				_ = agent.Signal(received)
			}
			switch received {
			case syscall.SIGTSTP:
				wasAskedToStop = true
			case syscall.SIGCONT:
				isStopped, wasAskedToStop = false, false
			}
		case <-stops:
			isStopped = true
		case end := <-ended:
			return end
		}
		// Otherwise nobody waits for us to stop, and nobody would continue us.
		if isStopped && (wasAskedToStop || inForeground()) {
			isStopped = false
			_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		}
	}
}

func waitFor(pid int, stops chan<- struct{}) ending {
	for {
		var status syscall.WaitStatus
		_, err := syscall.Wait4(pid, &status, syscall.WUNTRACED, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return ending{status: 1}
		case status.Exited():
			return ending{status: status.ExitStatus()}
		case status.Signaled():
			return ending{status: exitBySignal + int(status.Signal()), signal: status.Signal()}
		default:
			// Not status.Stopped, which on macOS leaves out SIGSTOP.
			stops <- struct{}{}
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
// It becomes a shell for that, since Go answers some signals with a stack trace and others not at all.
func (e ending) repeat() {
	if e.signal != 0 {
		script := fmt.Sprintf("ulimit -c 0; kill -%d $$; exit %d", e.signal, e.status)
		_ = syscall.Exec(shellPath, []string{"sh", "-c", script}, nil)
	}
}
