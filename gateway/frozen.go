package gateway

import (
	"context"
	"net/http"
	"os"
	"strconv"
	"time"
)

// A frozen process keeps its port, so no other can take over. The processes that stand by detect it and tell the user.
const (
	probeEvery   = 5 * time.Second
	probeTimeout = 2 * time.Second
	// probesMissed is how many probes in a row must time out. A single one may when the machine has just woken from sleep.
	probesMissed = 2
)

// watchForFrozenHost tells the user when the process that serves the URL has stopped answering. It runs until ctx ends.
func (g *Gateway) watchForFrozenHost(ctx context.Context) {
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: probeTimeout}
	for ctx.Err() == nil {
		missed := 0
		for missed < probesMissed && g.isFrozen(ctx, client) {
			missed++
		}
		if missed == probesMissed {
			g.relay.notices.tell("The Condenser that serves the gateway's URL (%s) has stopped answering, so agents' requests hang. "+
				"End that process, and this one takes over at once.", g.address.describeHost())
		}
		select {
		case <-ctx.Done():
		case <-time.After(probeEvery):
		}
	}
}

// isFrozen reports whether a probe times out. The probe lacks the URL's secret, so it never reaches the upstream.
func (g *Gateway) isFrozen(ctx context.Context, client *http.Client) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+g.address.hostPort()+"/", nil)
	if err != nil {
		return false
	}
	reply, err := client.Do(request)
	if err == nil {
		reply.Body.Close()
	}
	return os.IsTimeout(err)
}

// writePIDFile records this process's id, so that others can name it if it freezes.
func (a *address) writePIDFile() {
	if a.basePath != "" {
		_ = os.WriteFile(a.basePath+".pid", []byte(strconv.Itoa(os.Getpid())), 0o600)
	}
}

// describeHost names the serving process by its id, or by its port if the id is unknown.
func (a *address) describeHost() string {
	text, _ := os.ReadFile(a.basePath + ".pid")
	if process, err := strconv.Atoi(string(text)); err == nil {
		return "process " + strconv.Itoa(process)
	}
	return "port " + strconv.Itoa(a.Port)
}
