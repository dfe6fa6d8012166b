// Package sample makes up a long agent task for demos and tests: a review of the Go packages in a folder.
// The dialogue is scripted. What the tools return, and what the agent says of it, comes from the files.
// It only reads the file system that it is given, and has no locks.
package sample

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"condenser/internal/tokens"
)

const standingRule = "Never edit a source file, and never push: findings go in review/, one page a package."

var followUps = []string{
	"Good. Now %s, please.",
	"Go on with %s. Keep the pages short; nobody reads more than a screen.",
	"Next is %s. Tell me who depends on it before you suggest a change.",
	"Thanks. Do the same for %s.",
	"Now %s. If a function is long but flat, leave it alone.",
}

const (
	parallelReads = 3
	maxMatches    = 40
)

type object = map[string]any

type script struct {
	packages []*goPackage
	messages []object
	tokens   int
}

// Task returns an Anthropic request whose history has at least the given number of tokens.
// The same files give the same task.
func Task(files fs.FS, atLeast int) ([]byte, error) {
	packages, err := readPackages(files)
	if err != nil {
		return nil, err
	}
	if len(packages) == 0 {
		return nil, errors.New("there are no Go files here: run this in the project's folder")
	}
	s := &script{packages: packages}
	s.say("user", fmt.Sprintf("Review this code base before its release, package by package, starting with %s. "+
		"Find the functions that have grown too long, and who calls them. %s", packages[0].dir, standingRule))
	for turn := 0; ; turn++ {
		s.review(turn % len(packages))
		s.say("user", fmt.Sprintf(followUps[turn%len(followUps)], packages[(turn+1)%len(packages)].dir))
		if s.tokens >= atLeast {
			break
		}
	}
	return json.Marshal(object{
		"model":      "claude-sonnet-4-5",
		"max_tokens": 8192,
		"system":     "You are a coding agent. Use the tools to work in the user's repository, and report briefly.",
		"tools": []object{
			tool("Read", "Read a file, with line numbers.", "file_path"),
			tool("Write", "Write a file.", "file_path", "content"),
			tool("Bash", "Run a shell command.", "command"),
			{"name": "TodoWrite", "description": "Replace the todo list.", "input_schema": object{"type": "object"}},
		},
		"messages": s.messages,
	})
}

func tool(name, description string, arguments ...string) object {
	properties := object{}
	for _, argument := range arguments {
		properties[argument] = object{"type": "string"}
	}
	return object{"name": name, "description": description, "input_schema": object{"type": "object", "properties": properties, "required": arguments}}
}

func (s *script) review(at int) {
	pkg := s.packages[at]
	s.call("I'll take "+pkg.dir+" now.", call{"TodoWrite", object{"todos": s.todos(at)}, "The todo list is updated."})
	var sizes strings.Builder
	for _, file := range pkg.files {
		fmt.Fprintf(&sizes, "%6d %s\n", len(file.lines), file.path)
	}
	s.call("First, its size.", call{"Bash", object{"command": "wc -l " + pkg.dir + "/*.go"}, sizes.String()})

	var longest function
	page := "# " + pkg.dir + "\n\n"
	remark := "I'll read the files in order."
	for files := range slices.Chunk(pkg.files, parallelReads) {
		var reads []call
		var findings []string
		for _, file := range files {
			reads = append(reads, call{"Read", object{"file_path": file.path}, file.numbered()})
			finding := path.Base(file.path) + " only declares things."
			if file.longest.name != "" {
				finding = fmt.Sprintf("In %s the longest function is %s, at %d lines.", path.Base(file.path), file.longest.name, file.longest.lines)
			}
			findings, page = append(findings, finding), page+"- "+finding+"\n"
			if file.longest.lines > longest.lines {
				longest = file.longest
			}
		}
		s.call(remark, reads...)
		remark = strings.Join(findings, " ")
	}
	verdict := pkg.dir + " has no functions to review."
	if longest.name != "" {
		uses := s.grep(longest.name + "(")
		s.call(remark+" Now the callers of "+longest.name+".", call{"Bash",
			object{"command": fmt.Sprintf("grep -rnF '%s(' --include='*.go' . | head -%d", longest.name, maxMatches)}, strings.Join(uses, "\n")})
		verdict = fmt.Sprintf("%s is reviewed. %s (%d lines, in %s) is the one to split first, because it is the longest.",
			pkg.dir, longest.name, longest.lines, longest.file)
	}
	name := "review/" + strings.ReplaceAll(pkg.dir, "/", "-") + ".md"
	s.call("Writing that down.", call{"Write", object{"file_path": name, "content": page + "\n" + verdict + "\n"}, "Wrote " + name})
	s.say("assistant", verdict+" The details are in "+name+".")
}

func (s *script) todos(current int) []object {
	var todos []object
	for at, pkg := range s.packages {
		status := "pending"
		if at < current {
			status = "completed"
		} else if at == current {
			status = "in_progress"
		}
		todos = append(todos, object{"content": "Review " + pkg.dir, "status": status})
	}
	return todos
}

func (s *script) grep(text string) []string {
	var matches []string
	for _, pkg := range s.packages {
		for _, file := range pkg.files {
			for at, line := range file.lines {
				if len(matches) < maxMatches && strings.Contains(line, text) {
					matches = append(matches, fmt.Sprintf("./%s:%d:%s", file.path, at+1, line))
				}
			}
		}
	}
	return matches
}

func (s *script) say(role, text string, more ...object) {
	s.tokens += tokens.Count(text)
	s.messages = append(s.messages, object{"role": role, "content": append([]object{{"type": "text", "text": text}}, more...)})
}

type call struct {
	tool   string
	input  object
	output string
}

func (s *script) call(remark string, calls ...call) {
	var uses, results []object
	for i, call := range calls {
		id := fmt.Sprintf("toolu_%04d_%d", len(s.messages), i)
		uses = append(uses, object{"type": "tool_use", "id": id, "name": call.tool, "input": call.input})
		results = append(results, object{"type": "tool_result", "tool_use_id": id, "content": call.output, "is_error": false})
		s.tokens += tokens.Count(call.output)
	}
	s.say("assistant", remark, uses...)
	s.messages = append(s.messages, object{"role": "user", "content": results})
}
