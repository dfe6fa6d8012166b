package summary

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"time"

	"condenser/condense/narrative"
	"condenser/internal/llm"
)

// The bounds hold for each reply that is asked for.
const (
	maxFailures   = 3
	maxBadReplies = 2
	// Enough to get from the largest window to the smallest when the errors state no figures.
	maxOverflows = 10

	firstBackoff = 250 * time.Millisecond
	// The builtin serves the user better than a longer wait.
	maxRetryAfter = 30 * time.Second
)

// errBadReply starts the sentence that says what was wrong with one.
var errBadReply = errors.New("its reply")

var outputCapComplaint = regexp.MustCompile(`(?i)max_?(completion_|output_?)?tokens`)

// retries counts what has gone wrong with one request. Its methods return nil when another attempt is due.
type retries struct {
	failures, badReplies, overflows int
	// terser asks for a shorter reply, after one that was too long.
	terser bool
	// overflow is the latest such error.
	overflow error
}

func (t *retries) afterBadReply(bad error) error {
	t.badReplies++
	t.terser = errors.Is(bad, narrative.ErrTooLong) || errors.Is(bad, narrative.ErrCutOff)
	// The same input would be refused again, or be as little worth summarizing.
	hopeless := errors.Is(bad, narrative.ErrRefusal) || errors.Is(bad, narrative.ErrNoGain)
	if hopeless || t.badReplies >= maxBadReplies {
		return fmt.Errorf("%w %w", errBadReply, bad)
	}
	return nil
}

// explain adds to an error the overflow that led to it.
func (t *retries) explain(err error) error {
	if t.overflow == nil {
		return err
	}
	return fmt.Errorf("%w, after this error: %w", err, t.overflow)
}

// afterError learns from a failed call, and returns how long to wait before the next.
func (w *writer) afterError(t *retries, failed attempt, err error) (time.Duration, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if overflow, ok := llm.OverflowOf(err); ok && t.overflows < maxOverflows {
		t.overflows, t.overflow = t.overflows+1, err
		w.limits.overflowed(overflow, failed.sent, failed.MaxTokens)
		return 0, nil
	}
	var cause *llm.Error
	if !errors.As(err, &cause) {
		return 0, err
	}
	if cause.Status == http.StatusBadRequest && failed.MaxTokens > safeMaxOutput && outputCapComplaint.MatchString(cause.Body) {
		w.limits.maxOutput, w.limits.outputKnown = safeMaxOutput, true
		return 0, nil
	}
	t.failures++
	backoff := firstBackoff << (t.failures - 1)
	wait := max(cause.RetryAfter, backoff+rand.N(backoff/2))
	switch {
	case !cause.Retryable:
		return 0, err
	case t.failures >= maxFailures:
		return 0, fmt.Errorf("%w (tried %d times)", err, t.failures)
	case wait > maxRetryAfter:
		return 0, fmt.Errorf("%w (it asks for a wait of %s)", err, wait.Round(time.Second))
	case time.Until(w.deadline) < wait:
		return 0, err
	}
	return wait, nil
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
