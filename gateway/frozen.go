package gateway

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"
)

// A process that is frozen keeps its port, so none can take over from it. Those that stand by report it instead.
const (
	probeEvery   = 5 * time.Second
	probeTimeout = 2 * time.Second
	// One probe may be lost to a machine that has just woken.
	probesMissed = 2
)

// watchHost tells the user when the process that serves the URL has stopped answering. It ends when this one takes over.
func (g *Gateway) watchHost(ctx context.Context) {
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: probeTimeout}
	for ctx.Err() == nil {
		missed := 0
		for missed < probesMissed && g.isFrozen(ctx, client) {
			missed++
		}
		if missed == probesMissed {
			g.relay.notices.tell("The Condenser that serves the gateway's URL (%s) has stopped answering, so agents' requests hang. "+
				"End that process, and this one takes over at once.", g.address.hostProcess())
		}
		select {
		case <-ctx.Done():
		case <-time.After(probeEvery):
		}
	}
}

// isFrozen asks for a path that the door refuses by itself, so nothing reaches the upstream.
func (g *Gateway) isFrozen(ctx context.Context, client *http.Client) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+g.address.hostPort()+"/", nil)
	if err != nil {
		return false
	}
	reply, err := client.Do(request)
	if err == nil {
		reply.Body.Close()
	}
	var failure net.Error
	return errors.As(err, &failure) && failure.Timeout()
}

// signAsHost leaves this process's id for the report. Without it the report names only the port.
func (a *address) signAsHost() {
	if a.stem != "" {
		_ = os.WriteFile(a.stem+".pid", []byte(strconv.Itoa(os.Getpid())), 0o600)
	}
}

func (a *address) hostProcess() string {
	text, _ := os.ReadFile(a.stem + ".pid")
	if process, err := strconv.Atoi(string(text)); err == nil {
		return "process " + strconv.Itoa(process)
	}
	return "port " + strconv.Itoa(a.Port)
}
