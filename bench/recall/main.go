//go:build unix

// Command recall measures search and autoRecall.
//
//	go run ./bench/recall [-quiz FILE] [-program CONDENSER] [LOG...]
//
// A quiz is a JSON list of {"log": "NAME", "messages": [Anthropic messages], "questions": [{"question": "…", "at": [12, 40]}]},
// where at numbers the messages that answer a question, from 1. log names the file that the messages are from.
// With a quiz, the logs make up the tasks that each conversation is hidden among. Without, they are replayed for what their own turns recall.
// With a program, its searches are timed, and nothing else is measured.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"

	"condenser/bench/quizfile"
	"condenser/experiments"
	"condenser/internal/agent/logs"
	"condenser/session"
)

// window gives a condensed context of 20k tokens at the default target.
const window = 100_000

func main() {
	log.SetFlags(0)
	quizPath := flag.String("quiz", "", "the quiz's `FILE`")
	program := flag.String("program", "", "time the searches of this built `CONDENSER`, given by its absolute path")
	flag.Parse()
	if *quizPath == "" && (flag.NArg() == 0 || *program != "") {
		log.Fatal("give -quiz FILE, or agents' logs, or both; -program needs the quiz")
	}
	if err := run(*quizPath, *program, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(quizPath, program string, logPaths []string) (err error) {
	all := map[string]*logs.Log{}
	for _, path := range logPaths {
		if all[path], err = logs.ReadFile(path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	if quizPath == "" {
		return inScratch(func(b bench) error { return b.replay(all) })
	}
	cases, err := quizfile.Read(quizPath)
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(cases, func(c quizfile.Case) bool { return len(c.Messages) == 0 }):
		return fmt.Errorf("%s has a case without messages: `go doc ./bench/quizfile` gives the format", quizPath)
	case program != "":
		return scale(program, cases)
	}
	return inScratch(func(b bench) error {
		if err := b.quiz(cases); err != nil || len(all) == 0 {
			return err
		}
		return b.hidden(cases, all)
	})
}

func inScratch(fn func(bench) error) error {
	dir, err := os.MkdirTemp("", "condenser-recall-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	settings := experiments.Default()
	settings.AutoCondenseContext, settings.AutoRecall, settings.Summarizer.Provider = true, true, experiments.ProviderBuiltin
	b := bench{context.Background(), session.New(session.Options{DataDir: dir, Settings: settings})}
	defer b.tasks.Close()
	return fn(b)
}

type bench struct {
	ctx   context.Context
	tasks *session.Manager
}
