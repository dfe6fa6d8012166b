//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

// reporterVariable makes the test binary an agent that prints each signal that it gets, until it reads a line.
const reporterVariable = "CONDENSER_TEST_REPORTER"

func init() {
	if os.Getenv(reporterVariable) == "" {
		return
	}
	signals := make(chan os.Signal, 16)
	signal.Notify(signals, passedOn...)
	go func() {
		_, _ = fmt.Scanln()
		os.Exit(0)
	}()
	fmt.Println("ready")
	for received := range signals {
		fmt.Println(received)
		// The kernel would not stop a process for SIGTSTP in a group that no shell watches.
		if received == syscall.SIGTSTP {
			_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		}
	}
}

// runReporter returns once the run passes signals on.
func (d desk) runReporter() *liveRun {
	self, _ := os.Executable()
	r := d.start(d.command("run", "--", "env", reporterVariable+"=1", self))
	r.roundTrip()
	return r
}

// roundTrip shows that the run works, and that it had no earlier signal left to pass on.
func (r *liveRun) roundTrip() {
	r.t.Helper()
	_ = r.command.Process.Signal(syscall.SIGWINCH)
	r.expect(syscall.SIGWINCH.String())
}

// after starts the run from a shell that has first run some commands.
func after(commands string, run *exec.Cmd) *exec.Cmd {
	run.Path, run.Args = shellPath, append([]string{"sh", "-c", commands + `; exec "$@"`, "sh"}, run.Args...)
	return run
}

func (r *liveRun) expect(want string) {
	r.t.Helper()
	if got, _ := r.stdout.ReadString('\n'); got != want+"\n" {
		r.t.Fatalf("the agent printed %q, not %q", got, want)
	}
}

func TestEachSignalReachesTheAgentOnce(t *testing.T) {
	t.Parallel()
	signals := []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGALRM, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGCONT}
	// A terminal sends its Ctrl+C to the whole group.
	for target, sign := range map[string]int{"the launcher": 1, "its group": -1} {
		t.Run(target, func(t *testing.T) {
			r := newDesk(t).runReporter()
			for _, each := range signals {
				_ = syscall.Kill(sign*r.command.Process.Pid, each)
				r.expect(each.String())
				r.roundTrip()
			}
			matches(t, r.end(0), "exit status 0")
		})
	}
}

func TestTheRunStopsAndGoesOnWithItsAgent(t *testing.T) {
	t.Parallel()
	r := newDesk(t).runReporter()
	launcher := r.command.Process.Pid
	continueOnceStopped := func() {
		var status syscall.WaitStatus
		if _, err := syscall.Wait4(launcher, &status, syscall.WUNTRACED, nil); err != nil || status.Exited() || status.Signaled() {
			t.Fatalf("the run did not stop: %v, %v", status, err)
		}
		_ = syscall.Kill(launcher, syscall.SIGCONT)
		r.expect(syscall.SIGCONT.String())
	}
	_ = syscall.Kill(-launcher, syscall.SIGTSTP)
	r.expect(syscall.SIGTSTP.String())
	continueOnceStopped()
	r.roundTrip()

	_ = syscall.Kill(-launcher, syscall.SIGSTOP)
	continueOnceStopped()
}

func TestTheRunEndsByTheSignalThatEndedItsAgent(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"INT": "interrupt", "ABRT": "abort", "USR1": "user defined signal 1", "KILL": "killed"} {
		r := newDesk(t).run("ulimit -c 0; echo ready; kill -" + name + " $$")
		matches(t, r.end(0), "^signal: "+want)
	}
}

func TestIgnoredSignalsStayIgnored(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	r := d.start(after(`trap '' HUP INT QUIT`, d.command("run", "--", "sh", "-c", `kill -HUP $$; kill -INT $$; kill -QUIT $$; echo ready; read -r _; exit 7`)))
	_ = syscall.Kill(-r.command.Process.Pid, syscall.SIGINT)
	matches(t, r.end(0), "exit status 7")
}

func TestAKilledRunEndsItsAgentAndIsSweptByTheNext(t *testing.T) {
	t.Parallel()
	const waiting = `echo ready; while :; do sleep 1 >/dev/null 2>&1; done`
	for name, c := range map[string]struct{ script, lastWords string }{
		"an agent that ends when asked": {`trap 'echo saved; exit' TERM; ` + waiting, "saved\n"},
		"one that doesn't":              {`trap '' TERM; ` + waiting, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			live, killed := d.runReporter(), d.run(`trap 'echo USR1' USR1; `+c.script)
			_ = killed.command.Process.Signal(syscall.SIGUSR1)
			killed.expect("USR1")
			_ = killed.command.Process.Kill()
			// The output ends when the agent does.
			if got, _ := io.ReadAll(killed.stdout); string(got) != c.lastWords {
				t.Errorf("the agent's last words were %q", got)
			}

			stranger := filepath.Join(d.temp, "cnd-notes")
			if err := os.Mkdir(stranger, 0o700); err != nil {
				t.Fatal(err)
			}
			d.output("run", "--", "true")
			if left, _ := filepath.Glob(filepath.Join(d.temp, "cnd-*")); len(left) != 2 || !slices.Contains(left, stranger) {
				t.Errorf("only the live run's folder and a stranger's should be left: %q", left)
			}
			live.roundTrip()
		})
	}
}
