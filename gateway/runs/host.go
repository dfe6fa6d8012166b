package runs

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"condenser/experiments"
	"condenser/gateway"
	"condenser/internal/agent"
	"condenser/internal/agent/launch"
	"condenser/session"
	"condenser/session/events"
	"condenser/session/handover"
	"condenser/session/report"
	"condenser/session/summary"
)

// Options say what to run, and how.
type Options struct {
	DataDir string
	Origin  experiments.Origin
	// Command is the agent's command line, and Program the path of its executable.
	Command []string
	Program string
	// Upstream and Window, if set, override what is found in the agent's settings.
	Upstream string
	Window   int
	Observe  bool
	// From names an earlier task for the agent to carry on.
	From string
	// Announce receives messages for the user while the agent runs. It may be called from any goroutine, and must not block.
	Announce func(message string)
}

// Host is a live run: its tasks, a gateway for each upstream, and its record. It is safe for concurrent use.
type Host struct {
	*session.Manager
	Agent launch.Agent
	Plan  launch.Plan
	// Handover is nil without Options.From.
	Handover *handover.Offer

	options   Options
	scratch   scratch
	transport agentTransport
	recorder  *Recorder
	control   control
	gateways  gateway.Set
}

// Start sets everything up for the agent, which the caller then starts as Plan says.
func Start(options Options) (*Host, error) {
	scratch, err := newScratch(scratchPlaces())
	if err != nil && options.Observe {
		return nil, fmt.Errorf("an observed run has no temporary folder for its tasks (%w): set TMPDIR to one that you can write to, with room", err)
	}
	h := &Host{
		Agent: launch.For(options.Command[0], agent.Launchers()), options: options, scratch: scratch,
	}
	origin, tasksDir := options.Origin, options.DataDir
	if options.Observe {
		// An observed run sends no condensation, so none may outlive it or cost money: use temporary tasks and the builtin summarizer.
		tasksDir = filepath.Join(scratch.path, "observed")
		origin.Client = []experiments.Layer{{Source: experiments.SourceOption, From: "--observe", Settings: []byte(`{"autoCondenseContext": true, "summarizer.provider": "builtin"}`)}}
	}
	h.Manager = session.New(session.Options{DataDir: tasksDir, Sources: experiments.NewSources(options.DataDir, origin), Listen: h.listen})
	h.WatchSettings()
	h.Expiry.Start()
	h.SetAccess(summary.Access{Transport: &h.transport})
	if err := h.prepare(); err != nil {
		h.Close()
		return nil, err
	}
	return h, nil
}

func (h *Host) prepare() error {
	folder, err := os.Getwd()
	if err != nil {
		return fmt.Errorf("the current folder is gone (%w): change to another", err)
	}
	if h.options.From != "" {
		if h.Handover, err = h.Handovers.Offer(h.options.From, folder); err != nil {
			return err
		}
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dataDir := h.options.DataDir
	routes := http.NewServeMux()
	routes.Handle("POST /gateway", handle(func(_ context.Context, upstream string) (string, error) { return h.open(upstream) }))
	socket, noControl := h.control.serve(h.scratch, h.Manager, routes)
	h.recorder, err = Begin(dataDir, Record{
		Agent: h.Agent.Command, Folder: folder, Observing: h.options.Observe, Control: socket,
	})
	if err != nil {
		h.trouble(fmt.Sprintf("The run can't be recorded (%v). The agent goes on, but can't recall or be steered until it can be. "+
			"Make room, or choose another data folder with --data-dir.", err))
	}
	if noControl != nil {
		h.trouble(fmt.Sprintf("No socket can be opened (%v), so 'condenser now' can't reach this run. Set TMPDIR to a local folder with a short path.", noControl))
	} else if socket == "" {
		h.trouble("No temporary folder has room, so 'condenser now' can't reach this run. Make room, or set TMPDIR.")
	}

	id := h.Record().ID
	h.Plan, err = h.Agent.Prepare(launch.Setup{
		Program: h.options.Program, Args: h.options.Command[1:], Folder: h.Record().Folder, Scratch: h.scratch.path,
		Upstream: h.options.Upstream, Open: h.open, Control: socket, Observe: h.options.Observe,
		Recall:     []string{self, "mcp", "--data-dir", dataDir, "--run", id},
		StatusLine: []string{self, "statusline", "--data-dir", dataDir, "--run", id},
	})
	if err != nil {
		return err
	}
	h.Plan.Env[Variable], h.Plan.Env["CONDENSER_DATA_DIR"] = id, dataDir
	h.transport.configure(h.Plan.Network)
	return nil
}

// Notes returns what to tell the user before the agent starts. Each of the agent's limitations is mentioned in one run only.
func (h *Host) Notes() []string {
	notes := slices.Concat(h.Plan.Notes, claimUnshown(h.options.DataDir, h.Plan.Limits))
	if h.Handover != nil {
		notes = append(notes, "Carrying on "+report.Named(h.Handover.Task)+". The model gets its record with your first message.")
	}
	return notes
}

// open returns the URL of the run's gateway for an upstream, and starts it if need be.
func (h *Host) open(upstream string) (string, error) {
	running, err := h.gateways.Start(h.Manager, gateway.Options{
		Upstream: gateway.ResolveUpstream(h.options.DataDir, upstream), DataDir: h.options.DataDir, Window: h.options.Window,
		Notice: h.trouble, Transport: &h.transport,
		Run: &gateway.Run{
			Agent: h.Agent.Name, Project: h.Record().Folder, Observe: h.options.Observe, Handover: h.Handover, Plan: &h.Plan, Record: h.recorder,
		},
	})
	if err != nil {
		return "", err
	}
	return running.URL(), nil
}

func (h *Host) listen(event events.Event) {
	if h.options.Observe {
		return
	}
	switch event := event.(type) {
	case events.Condensed:
		if event.Notify {
			h.options.Announce(event.Message)
		}
	case events.Withdrawn:
		if event.Notify {
			h.options.Announce(event.Message)
		}
	case events.Warned:
		if event.ByAgent {
			h.trouble(event.Message)
		}
	case events.Failed:
		if !event.Cancelled {
			h.trouble(event.Message)
		}
	}
}

// trouble records a problem and tells the user.
func (h *Host) trouble(message string) {
	h.recorder.Trouble(message)
	h.options.Announce(message)
}

// Record returns a copy of the run's record.
func (h *Host) Record() Record { return h.recorder.Record() }

// Environ is the agent's environment.
func (h *Host) Environ() []string {
	environ := os.Environ()
	for _, name := range slices.Sorted(maps.Keys(h.Plan.Env)) {
		environ = append(environ, name+"="+h.Plan.Env[name])
	}
	return environ
}

// Finish stops serving, and waits until what was spent is recorded. The tasks can still be read.
func (h *Host) Finish() {
	h.control.close()
	h.gateways.Stop("")
	h.Manager.Close()
}

// Close finishes the run, and removes its temporary files.
func (h *Host) Close() {
	h.Finish()
	if h.recorder != nil {
		h.recorder.End()
	}
	h.scratch.remove()
}
