package work

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"condenser/condense/action"
	"condenser/condense/excerpt"
	"condenser/condense/shell"
	"condenser/internal/chat"
)

// state is what holds for the next call.
type state struct {
	mode, move *run
	// folder is where the shell stands, as the call namedIn says.
	folder  string
	namedIn *run
	// jobs still run, and go by their ids. held calls await approval, and go by their subjects.
	jobs, held map[string]*run
}

const stoppedByAgent = "the agent stopped it"

func (s *state) add(r *run) {
	delete(s.held, r.subject())
	switch {
	case r.Ending == chat.Held && r.Purpose != chat.Proposing:
		s.held[r.subject()] = r
	case r.Ending == chat.Running:
		s.jobs[cmp.Or(r.Job, r.Subject)] = r
	case !r.hasResult || r.Ending.WentWrong():
	case r.Purpose == chat.Switching:
		s.mode = r
	case r.EndsMode && r.Ending == chat.Succeeded:
		s.mode = nil
	case r.Purpose == chat.Moving:
		s.move, s.namedIn = r, nil
	}
	if r.hasResult && !r.Ending.NeverRan() {
		s.followFolder(r)
		s.followKills(r)
	}
}

// followFolder forgets the folder once a command has left it for one that is not known.
func (s *state) followFolder(r *run) {
	folder := cmp.Or(r.shellFolder, shell.Join(r.Action.Folder, r.EndsIn))
	complained := func(i int) bool { return r.Steps[i].Program == "cd" && r.results[i].line != "" }
	isInDoubt := r.shellFolder == "" && slices.ContainsFunc(r.stepsThat(is(action.Chore)), complained)
	switch {
	case folder == "":
	case shell.IsAbsolute(folder) && !strings.Contains(folder, "$") && !isInDoubt:
		s.folder, s.namedIn = folder, r
	default:
		s.namedIn = nil
	}
}

// followKills ends the jobs that a command names by id, or by a part of their command line.
func (s *state) followKills(r *run) {
	const mostSearched = 100
	for _, i := range r.stepsThat(action.Step.Kills) {
		step := r.Steps[i]
		if r.results[i].ending == chat.Failed || len(s.jobs) > mostSearched {
			continue
		}
		for id, job := range s.jobs {
			searchesLines := step.Program != "kill" && job.Purpose == chat.Shell
			isNamed := func(name string) bool { return name == id || (searchesLines && strings.Contains(job.Subject, name)) }
			if job != r && slices.ContainsFunc(step.Targets, isNamed) {
				s.stop(id)
			}
		}
	}
}

func (s *state) stop(id string) {
	if job := s.end(id); job != nil {
		job.Ending, job.Reason = chat.Interrupted, stoppedByAgent
	}
}

// end returns the call that started a job, if that still ran.
func (s *state) end(id string) *run {
	job := s.jobs[id]
	delete(s.jobs, id)
	return job
}

// followJobs follows a call that looks at jobs or stops them. It returns the job, if the result is news of exactly one.
func (s *state) followJobs(r *run) *run {
	if !r.hasResult || r.Ending.NeverRan() {
		return nil
	}
	// A message to a job that was delivered says nothing of its end.
	hasVerdict := r.Purpose != chat.Acting && (r.Ending == chat.Succeeded || r.Ending == chat.Failed)
	hasEnded := r.Ended || r.Exit != "" || hasVerdict
	for _, id := range r.Jobs {
		job := s.jobs[id]
		switch {
		case job == nil:
		case r.Stops && r.Ending != chat.Failed:
			s.stop(id)
		case len(r.Jobs) > 1 && hasEnded && strings.Contains(r.Output, id):
			// A wait for several jobs names those that have ended.
			s.end(id).Ending = chat.Returned
		case len(r.Jobs) == 1 && hasEnded:
			return s.end(id)
		case len(r.Jobs) == 1 && job.Purpose == chat.Shell:
			r.Ending, r.Reason = chat.Running, ""
			return job
		}
	}
	return nil
}

// workingState lists the mode, the folder, the jobs that still run and the calls that await approval.
func (w writer) workingState() List {
	s := &w.state
	list := List{Heading: "Working state:"}
	add := func(r *run, label, rest string) {
		if w.shows(r) {
			isSlowSearch := r.Ending == chat.Running && r.onlyLooks() && !r.Background && r.Purpose == chat.Shell
			word := func(size int) string { return "- " + label + ": " + w.call(r, r.subject(), size) + rest }
			list.Lines = append(list.Lines, Line{At: r.answered.At, Wordings: []string{word(brief), word(short), word(medium)}, Minor: isSlowSearch})
		}
	}
	if s.mode != nil && !s.mode.made.IsInherited {
		add(s.mode, "The last change of mode", " → "+excerpt.Line(firstLine(s.mode.Output), 2*short))
	}
	if s.move != nil {
		add(s.move, "The last change of working folder", " → "+excerpt.Line(firstLine(s.move.Output), 2*short))
	}
	for _, job := range newestFirst(s.jobs) {
		if job.made.IsInherited {
			add(job, "Started in an earlier session, and has probably ended with it", "")
			continue
		}
		id := ""
		if job.Job != "" {
			id = ", id " + excerpt.Line(excerpt.Redact(job.Job), medium)
		}
		add(job, "Left running, and no end was reported", id)
	}
	for _, r := range newestFirst(s.held) {
		add(r, "Was awaiting approval, and may not have run", "")
	}
	if r := s.namedIn; r != nil && w.shows(r) && !r.made.IsInherited {
		label := "- The last command that named a folder ran in "
		if r.shellFolder != "" {
			label = "- A result last said that the shell is in "
		}
		wording := label + excerpt.Line(excerpt.Redact(s.folder), medium) + " (" + r.answered.Handle + ")"
		list.Lines = append(list.Lines, Line{At: r.answered.At, Wordings: []string{wording}})
	}
	return list
}

func newestFirst(runs map[string]*run) []*run {
	return slices.SortedFunc(maps.Values(runs), func(a, b *run) int {
		return cmp.Or(b.made.At-a.made.At, strings.Compare(a.Job+a.Subject, b.Job+b.Subject))
	})
}
