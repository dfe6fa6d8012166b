// Command quiz measures what a model can answer from a condensed context, beside a plain summary by the same model.
//
//	go run ./bench/quiz -model ID [-url URL] [-quiz FILE] [-rounds N] LOG...
//
// One model does all of this, each step in a fresh call:
//
//  1. It writes 15 questions on each log, with their answers, unless -quiz gives them.
//  2. It writes the summaries for each method's context, without seeing the questions. The control is a plain summary
//     of up to 2,000 words, followed by as much of the newest messages as fits.
//  3. It answers the questions from one context, with no tools.
//  4. It marks every context's answer to a question, shuffled and unnamed: 2 for all the facts, 1 for some, 0 for none,
//     and -1 for a contradiction, which counts as 0 and as "wrong".
//
// Replies are cached by the hash of their request, so a run resumes, and pays only for what differs. Use a new -cache
// for a fresh sample. One answer of 15 is worth nearly 7 points, so compare methods over several logs.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"slices"

	"condenser/internal/llm"
)

// sizes are the contexts' sizes in tokens: what economy leaves of a history, and about what the default does.
var sizes = []int{10_000, 20_000}

type options struct {
	provider, url, model, keyEnv string
	window, maxOutput, rounds    int
	condenser, quiz, cache       string
	logs                         []string
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func parseOptions(args []string) (o options, err error) {
	flags := flag.NewFlagSet("quiz", flag.ExitOnError)
	flags.StringVar(&o.provider, "provider", "openai", "the endpoint's API: openai or anthropic")
	flags.StringVar(&o.url, "url", "", "the endpoint's base URL (default: the provider's own)")
	flags.StringVar(&o.model, "model", "", "the model's id")
	flags.StringVar(&o.keyEnv, "key-env", "", "the variable that holds the key (default, without -url: OPENAI_API_KEY or ANTHROPIC_API_KEY)")
	flags.IntVar(&o.window, "window", 0, "the model's window in tokens (default: the catalogue's, else 128000)")
	flags.IntVar(&o.maxOutput, "max-output", 8192, "the most tokens in a reply, reasoning included")
	flags.IntVar(&o.rounds, "rounds", 1, "also measure after this many condensations in a row")
	flags.StringVar(&o.condenser, "condenser", "bin/condenser", "the built binary")
	flags.StringVar(&o.quiz, "quiz", "", "the file of questions (default: the model writes them)")
	flags.StringVar(&o.cache, "cache", ".cache/quiz", "the folder for replies and written questions")
	_ = flags.Parse(args) // exits on an error
	known := llm.Nearest(o.model)
	o.logs, o.window = flags.Args(), cmp.Or(o.window, known.MaxInput, known.Window, 128_000)
	switch {
	case o.model == "":
		return o, errors.New("no model is named: give -model ID, as docs/figures.md shows")
	case o.quiz == "" && len(o.logs) == 0:
		return o, errors.New("there is nothing to ask about: give agents' logs, after the flags")
	case o.rounds < 1 || o.maxOutput < 1:
		return o, errors.New("-rounds or -max-output is under 1: give a positive number")
	case o.room() <= slices.Max(sizes):
		return o, fmt.Errorf("a window of %d tokens can't hold the largest context and a reply: raise -window, or lower -max-output", o.window)
	}
	if o.condenser, err = exec.LookPath(o.condenser); err != nil {
		return o, fmt.Errorf("%w: run make build, or give -condenser the binary's path", err)
	}
	return o, nil
}

// room is the most tokens of history in one request. A fifth is left for the prompt, and for a provider that counts more than we do.
func (o options) room() int { return (o.window - o.maxOutput) * 4 / 5 }

func run(ctx context.Context, args []string, out io.Writer) error {
	o, err := parseOptions(args)
	if err != nil {
		return err
	}
	m, err := newModel(o)
	if err != nil {
		return err
	}
	cases, err := loadCases(ctx, m)
	if err != nil {
		return err
	}
	var rows []*row
	for _, size := range sizes {
		for _, rounds := range slices.Compact([]int{1, o.rounds}) {
			for _, method := range []string{control, withModel, builtin} {
				rows = append(rows, &row{method: method, size: size, rounds: rounds})
			}
		}
	}
	for at, c := range cases {
		log.Printf("case %d of %d: %d messages, %d questions", at+1, len(cases), len(c.history.Messages), len(c.Questions))
		if err := examine(ctx, m, c, rows); err != nil {
			return fmt.Errorf("case %d: %w\nThe replies so far are in %s, and the next run resumes from them", at+1, err, o.cache)
		}
	}
	return printTable(out, o.model, len(cases), rows)
}
