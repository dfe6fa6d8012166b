package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"condenser/condense"
	"condenser/internal/agent/logs"
	"condenser/rpc"
	"condenser/session"
	"condenser/session/events"
	"condenser/session/report"
)

// On a terminal, turns are slowed so that the meter can be followed.
const (
	slowestTurn  = 40 * time.Millisecond
	watchingTime = 6 * time.Second
)

func newReplayCommand() *cobra.Command {
	var flags logFlags
	command := &cobra.Command{
		Use:   "replay FILE|-",
		Short: "Watch a log being condensed, turn by turn",
		Long: `Play a log through a real sidecar with autoCondenseContext on, and show the window fill, the warning,
each condensation, and how many of the human's turns and of the changed files were kept.

The task is kept only if --data-dir is given. Without --window, sizes follow the usage that the log
records, until either the agent or Condenser first condenses.`,
		Example: "  condenser replay session.jsonl\n  condenser replay session.jsonl --window 32k --data-dir ./replayed",
		Args:    arguments(1, 1),
		RunE: runE(func(c call) error {
			log, settings, err := flags.read(c)
			if err != nil {
				return err
			}
			settings.AutoCondenseContext = true
			program, err := os.Executable()
			if err != nil {
				return err
			}
			dir := c.flag("data-dir")
			if dir == "" {
				if dir, err = scratchDir(); err != nil {
					return err
				}
				defer os.RemoveAll(dir)
			}
			r := &replay{log: log, open: flags.open("replay-"+strings.ToLower(rand.Text()[:6]), log), meter: &meter{events: c.OutOrStdout(), progress: c.ErrOrStderr()}}
			serve := exec.Command(program, "serve", "--data-dir", dir, "--config", c.configPath())
			serve.Stderr = c.ErrOrStderr()
			if r.sidecar, err = rpc.Start(c.Context(), serve, map[string]any{"settings": settings}, r.onMessage); err != nil {
				return fmt.Errorf("the sidecar did not start: %w", err)
			}
			err = r.play(c.Context())
			err = cmp.Or(err, r.sidecar.Close())
			redraw(c.ErrOrStderr(), "")
			if c.Context().Err() != nil {
				return errInterrupted
			} else if err != nil {
				return err
			}
			return r.summarize(c)
		}),
	}
	flags.addTo(command)
	return command
}

type replay struct {
	log     *logs.Log
	open    session.OpenParams
	sidecar *rpc.Client
	meter   *meter

	history []condense.Entry
	// kept has the retention of each condensation.
	kept   []condense.Retention
	peak   int
	status report.Status
	stats  report.Stats
}

func (r *replay) onMessage(_ context.Context, method string, params json.RawMessage) (any, error) {
	tones := map[string]color{"context/didWarn": yellow, "context/willCondense": yellow, "context/didCondense": green, "context/didFail": red, "window/showMessage": red}
	var notice events.Notice
	if tone, shown := tones[method]; shown && json.Unmarshal(params, &notice) == nil && !notice.Remote {
		r.meter.announce(tone, notice.Message)
	}
	return nil, nil
}

func (r *replay) play(ctx context.Context) error {
	messages, err := r.log.Format.ParseAll(r.log.Messages)
	if err != nil {
		return err
	}
	for _, message := range messages {
		r.history = append(r.history, condense.Entry{Message: message})
	}
	if err := r.sidecar.Call(ctx, "task/open", r.open, &r.status); err != nil {
		return err
	}
	turns := r.log.Turns()
	r.meter.begin(r.log, r.status, len(turns))
	for at, turn := range turns {
		r.meter.nextTurn()
		if err := r.playTurn(ctx, turn); err != nil {
			return fmt.Errorf("turn %d: %w", at+1, err)
		}
		if r.meter.live() {
			time.Sleep(min(slowestTurn, watchingTime/time.Duration(len(turns))))
		}
	}
	return errors.Join(r.sidecar.Call(ctx, "context/status", r.ref(), &r.status), r.sidecar.Call(ctx, "store/stats", r.ref(), &r.stats))
}

func (r *replay) ref() map[string]string { return map[string]string{"taskId": r.open.TaskID} }

func (r *replay) playTurn(ctx context.Context, turn logs.Turn) error {
	added := session.AppendParams{TaskID: r.open.TaskID, Messages: turn.Messages}
	// Recorded usage describes our context only while that is still the agent's own, in the agent's own window.
	if len(r.kept) == 0 && r.open.Model.ContextWindow == 0 {
		added.Usage = turn.Usage
	}
	if err := r.sidecar.Call(ctx, "task/append", added, &r.status); err != nil {
		return err
	}
	r.meter.show(r.status.Tokens)
	var sent session.Context
	if err := r.sidecar.Call(ctx, "context/prepare", r.ref(), &sent); err != nil {
		return err
	}
	r.peak = max(r.peak, sent.Tokens)
	if sent.Condensation == nil {
		return nil
	}
	r.meter.show(sent.Tokens)
	messages, err := r.log.Format.ParseAll(sent.Messages)
	r.kept = append(r.kept, condense.Retain(r.history[:r.status.Length], messages))
	return err
}

func (r *replay) summarize(c call) error {
	total := 0
	for _, entry := range r.history {
		total += entry.Tokens()
	}
	rows := table{
		{},
		{"History", fmt.Sprintf("%s, %s tokens, all stored", plural(r.status.Length, "message"), report.Short(total))},
		{"Context", fmt.Sprintf("%s tokens at most and %s at the end, in a window of %s", report.Short(r.peak), report.Short(r.status.Tokens), report.Short(r.status.Window))},
	}
	rows = append(rows, statsTable(r.stats)...)
	var asks, whole, files condense.Share
	for _, kept := range r.kept {
		asks, whole = addShares(asks, kept.Asks), addShares(whole, kept.WholeAsks)
		files = addShares(files, kept.Files)
	}
	if len(r.kept) > 0 {
		rows.add("Still present", describeShare(asks, "the human's turns")+fmt.Sprintf(", %d of them whole", whole.Kept))
		rows.add("", describeShare(files, "the files changed"))
		defer c.notice("\nThat is what the condensed contexts held, not proof that a model would use it.")
	} else {
		defer c.notice("\nThe context never reached %s tokens. To see it condensed, try --window %s.", report.Short(r.status.CondenseAt), report.Short(min(max(r.peak/2, 4000), 200_000)))
	}
	if keptIn := c.flag("data-dir"); keptIn != "" {
		rows.add("Task", r.open.TaskID+", in "+keptIn)
	}
	return c.print(rows.String())
}

func addShares(a, b condense.Share) condense.Share {
	return condense.Share{Kept: a.Kept + b.Kept, Of: a.Of + b.Of}
}

func describeShare(share condense.Share, what string) string {
	if share.Of == 0 {
		return "(none to count of " + what + ")"
	}
	return fmt.Sprintf("%d%% of %s (%d of %d)", share.Kept*100/share.Of, what, share.Kept, share.Of)
}
