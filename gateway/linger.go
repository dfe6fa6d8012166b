package gateway

import (
	"context"
	"net"
	"time"

	"github.com/gofrs/flock"
)

// This file hands a URL from a process that is leaving to its successor, so that an editor's reload stops no agent.
//
// The one that leaves lets go of the host lock, and serves on. The successor takes the lock, finds the port busy, and
// tries it again and again. The first sees that the lock is taken, and frees the port.

const (
	successorPoll = 20 * time.Millisecond
	// portRetry is about how long the port stays closed, and portPatience how long a successor waits for it.
	portRetry, portPatience = 200 * time.Microsecond, 3 * time.Second
	// A process that has handed over waits so long for the requests that it has accepted, and for their replies.
	lastHeaders, longestReply = time.Second, 10 * time.Minute
)

// linger serves on until another process takes the URL over or the grace has passed, and then finishes the replies
// that are under way. It returns early when ctx ends. Close must follow.
func (g *Gateway) linger(ctx context.Context, grace time.Duration) {
	if grace <= 0 || !g.Hosting() {
		return
	}
	g.address.release()
	for end := time.Now().Add(grace); ctx.Err() == nil && time.Now().Before(end) && !g.address.hasSuccessor(); {
		time.Sleep(successorPoll)
	}
	// Shutdown would drop a connection whose request has yet to be read.
	_ = g.listener.Close()
	time.Sleep(lastHeaders)
	ctx, cancel := context.WithTimeout(ctx, longestReply)
	defer cancel()
	_ = g.server.Shutdown(ctx) // Close cuts off what is left
}

func (a *address) hasSuccessor() bool {
	lock := flock.New(a.hostLock.Path())
	defer lock.Close()
	isFree, _ := lock.TryRLock()
	return !isFree
}

// listenWithin waits that long for a port that is busy.
func (a *address) listenWithin(patience time.Duration) (net.Listener, error) {
	for end := time.Now().Add(patience); ; time.Sleep(portRetry) {
		if listener, err := net.Listen("tcp", a.hostPort()); err == nil || !time.Now().Before(end) {
			return listener, err
		}
	}
}
