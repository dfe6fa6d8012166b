//go:build unix

package rpc_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"condenser/internal/wire"
)

func TestCallsOnALockedTaskKeepTheirOrderAndHoldUpNoOther(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 10_000)
	other := open(t, a.Sidecar, wire.Pi, 10_000)
	held := flock.New(a.file())
	check(t, held.Lock())
	defer held.Close()
	for i := range 3 {
		check(t, a.Notify(t.Context(), "task/append", a.params(object{"messages": []raw{a.user(fmt.Sprint(i))}, "expectLength": i})))
	}
	ctx, cancel := context.WithCancel(t.Context())
	searched := make(chan error)
	go func() { searched <- a.Call(ctx, "task/search", a.params(object{"query": "anything"}), nil) }()
	a.configure(on)
	equal(t, "another task, meanwhile", other.add(other.user("Hello.")).Length, 1)
	cancel()
	contains(t, fmt.Sprint(<-searched), "cancel")

	// Had the other task waited, the first append would have given up on the lock by now.
	check(t, held.Unlock())
	equal(t, "history", joined(a.history()), joined([]raw{a.user("0"), a.user("1"), a.user("2")}))
}

func TestASubAgentOfAPrivateTaskIsPrivateThoughThatIsBusy(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 10_000)
	a.do("task/setPrivate", object{"private": true})
	held := flock.New(a.file())
	check(t, held.Lock())
	time.AfterFunc(2*time.Second, func() { _ = held.Close() })
	equal(t, "private", a.another("errand", object{"parent": a.id}).status().Private, true)
}
