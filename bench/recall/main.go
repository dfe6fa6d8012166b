//go:build unix

// Command recall measures search and autoRecall.
//
//	go run ./bench/recall [-quiz FILE] [LOG...]
//
// A quiz is a JSON list of {"messages": [Anthropic messages], "questions": [{"question": "…", "at": [12, 40]}]},
// where at numbers the messages that answer a question, from 1. The logs are replayed for what their own turns recall.
package main

import (
	"context"
	"flag"
	"log"
	"os"

	"condenser/experiments"
	"condenser/internal/wire"
	"condenser/session"
	"condenser/session/archive"
)

// window gives a condensed context of 20k tokens at the default target.
const window = 100_000

func main() {
	log.SetFlags(0)
	quizPath := flag.String("quiz", "", "the quiz's `FILE`")
	flag.Parse()
	if *quizPath == "" && flag.NArg() == 0 {
		log.Fatal("give -quiz FILE, or agents' logs, or both")
	}
	if err := run(*quizPath, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(quizPath string, logPaths []string) error {
	dir, err := os.MkdirTemp("", "condenser-recall-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	settings := experiments.Default()
	settings.AutoCondenseContext, settings.AutoRecall, settings.Summarizer.Provider = true, true, experiments.ProviderBuiltin
	b := bench{context.Background(), session.New(session.Options{DataDir: dir, Settings: settings, Scratch: true})}
	defer b.tasks.Close()
	if quizPath != "" {
		if err := b.quiz(quizPath); err != nil {
			return err
		}
	}
	return b.replay(logPaths)
}

type bench struct {
	ctx   context.Context
	tasks *session.Manager
}

func (b bench) open(taskID string, format wire.Format) error {
	_, err := b.tasks.Open(session.OpenParams{TaskID: taskID, Format: format, Model: archive.Model{ID: "bench", ContextWindow: window}})
	return err
}
