package spending

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"condenser/internal/agent/logs"
)

// readers is how many logs are read at once. Each may hold a very long line.
const readers = 2

// read fills in what the report says of the files themselves.
func (r *Report) read(ctx context.Context, options Options) (bills []*logs.Bill, err error) {
	files := filesAt(options.Paths)
	read := readAll(ctx, files, options.Progress)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	for at, f := range files {
		bill := read[at]
		isNoLog := !f.isNamed && (errors.Is(f.err, logs.ErrUnknown) || errors.Is(f.err, logs.ErrEmpty))
		switch {
		case isNoLog && filepath.Ext(f.path) == ".json" && len(options.Paths) > 0:
			continue // a folder holds settings too
		case isNoLog:
			bill = &logs.Bill{} // a session that ended before its first message
		case f.err != nil:
			r.Problems = append(r.Problems, Problem{f.path, causeOf(f.err)})
			continue
		}
		if bill.Damage != "" {
			r.Problems = append(r.Problems, Problem{f.path, bill.Damage})
		}
		if !bill.HasUsage() {
			r.NoUsage = append(r.NoUsage, f.path)
		}
		bills, r.Logs, r.Bytes = append(bills, bill), r.Logs+1, r.Bytes+f.bytes
	}
	if len(bills) == 0 {
		return nil, nothingRead(options.Paths, r.Problems)
	}
	return bills, nil
}

// readAll gives each file its bill, or its error.
func readAll(ctx context.Context, files []file, tell func(done, total int64)) []*logs.Bill {
	bills, done := make([]*logs.Bill, len(files)), &progress{tell: tell}
	for _, f := range files {
		done.total += f.bytes
	}
	var group errgroup.Group
	group.SetLimit(readers)
	for at, f := range files {
		if f.err == nil && ctx.Err() == nil {
			group.Go(func() error {
				bills[at], files[at].err = logs.ReadBill(ctx, f.path, done)
				return nil
			})
		}
	}
	_ = group.Wait() // each file has its own error
	return bills
}

// progress counts the bytes that are written to it.
type progress struct {
	mu          sync.Mutex
	done, total int64
	tell        func(done, total int64)
}

func (p *progress) Write(read []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.done += int64(len(read)); p.tell != nil {
		p.tell(min(p.done, p.total), p.total)
	}
	return len(read), nil
}

// causeOf leaves out the path, which a Problem has already.
func causeOf(err error) string {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err.Error()
	}
	return err.Error()
}

func nothingRead(paths []string, problems []Problem) error {
	switch {
	case len(problems) > 0:
		lines := []string{"no log could be read"}
		for _, problem := range problems {
			lines = append(lines, problem.Path+": "+problem.Cause)
		}
		return errors.New(strings.Join(lines, "\n"))
	case len(paths) > 0:
		return fmt.Errorf("found no logs in %s: name an agent's log, or a folder that holds some", strings.Join(paths, ", "))
	}
	return fmt.Errorf("found no logs in the usual folders of %s.\nName a log or a folder of logs: condenser report PATH. For opencode, save one with `opencode export`",
		strings.Join(logs.SearchedAgents(), ", "))
}
