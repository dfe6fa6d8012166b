//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// watcherScript prints the number of each signal that it gets, and answers each line of input with an empty one.
// A shell runs its traps before its next command, so a signal that came before a question is printed before the answer.
// Each line holds the agent's process id. When the input closes, the agent is asked to end, and after three seconds made to.
const watcherScript = `trap '' PIPE TTIN TTOU
for signal do trap "signalled=1; echo $signal" "$signal"; done
while signalled= line=; read -r line || [ "$signalled" ]; do
	if [ "$line" ]; then agent=$line; echo; fi
done
trap '' "$@"
[ "$agent" -gt 0 ] && kill -s TERM "$agent" && kill -s CONT "$agent" || exit
for second in 1 2 3; do sleep 1; kill -s 0 "$agent" || exit; done
kill -s KILL "$agent"`

// burst is how close together signals of one kind may count as one, as they may in the kernel.
const burst = 100 * time.Millisecond

// watcher is a small process in our process group, which does two things that we can't do ourselves.
// It tells a signal for the whole group from one for us alone, and it ends the agent if we are killed.
// It is a shell and not this program, so that `killall condenser` passes it by.
type watcher struct {
	shell     *exec.Cmd
	questions io.WriteCloser
	answers   *bufio.Scanner
	// agent is the process id, or zero while there is none.
	agent int
	// seen has when each signal was last reported.
	seen map[syscall.Signal]time.Time
}

// startWatcher returns once the signals are watched for.
func startWatcher(signals []os.Signal) (*watcher, error) {
	shell := exec.Command(shellPath, "-c", watcherScript, "watcher")
	for _, signal := range signals {
		shell.Args = append(shell.Args, strconv.Itoa(int(signal.(syscall.Signal))))
	}
	shell.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	questions, err := shell.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := shell.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := shell.Start(); err != nil {
		return nil, err
	}
	w := &watcher{shell: shell, questions: questions, answers: bufio.NewScanner(answers), seen: map[syscall.Signal]time.Time{}}
	w.catchUp()
	return w, nil
}

// guard names the process to end if we are killed.
func (w *watcher) guard(agent int) {
	w.agent = agent
	w.catchUp()
}

// alsoGot reports whether a signal that we have just got was for the whole group, as one from the keyboard is.
func (w *watcher) alsoGot(signal syscall.Signal) bool {
	w.catchUp()
	return time.Since(w.seen[signal]) < burst
}

// catchUp reads the reports so far. A watcher that was killed has none.
func (w *watcher) catchUp() {
	wasStopped := w.wake()
	fmt.Fprintln(w.questions, w.agent)
	var reported []syscall.Signal
	for w.answers.Scan() && w.answers.Text() != "" {
		number, _ := strconv.Atoi(w.answers.Text())
		reported = append(reported, syscall.Signal(number))
	}
	for _, signal := range reported {
		w.seen[signal] = time.Now()
	}
	if wasStopped {
		delete(w.seen, syscall.SIGCONT)
	}
}

// wake continues a watcher that was stopped with the group and not continued with us, and reports whether it did.
func (w *watcher) wake() bool {
	var status syscall.WaitStatus
	changed, _ := syscall.Wait4(w.shell.Process.Pid, &status, syscall.WNOHANG|syscall.WUNTRACED, nil)
	return changed > 0 && !status.Exited() && !status.Signaled() && w.shell.Process.Signal(syscall.SIGCONT) == nil
}

func (w *watcher) dismiss() {
	w.guard(0)
	w.questions.Close()
	_ = w.shell.Wait()
}
