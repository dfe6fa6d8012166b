package bill

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Linux counts a process's time in hundredths of a second.
const clockTick = 10 * time.Millisecond

var peakMemory = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// overhead is what passing requests through a proxy takes. cpu and peakMB are zero where there is no /proc.
type overhead struct {
	median, slowest time.Duration
	// cpu is the mean for a request, the process's start left out.
	cpu    time.Duration
	peakMB int
}

func (p *proxy) measure(t *task) (overhead, error) {
	var delays []time.Duration
	if _, _, err := p.send(t, t.requests[0].length); err != nil {
		return overhead{}, err
	}
	before := p.cpu()
	for _, r := range t.requests[1:] {
		_, delay, err := p.send(t, r.length)
		if err != nil {
			return overhead{}, err
		}
		delays = append(delays, delay)
	}
	slices.Sort(delays)
	found := overhead{median: delays[len(delays)/2], slowest: delays[len(delays)*99/100], cpu: (p.cpu() - before) / time.Duration(len(delays))}
	if match := peakMemory.FindStringSubmatch(p.procFile("status")); match != nil {
		kilobytes, _ := strconv.Atoi(match[1])
		found.peakMB = kilobytes >> 10
	}
	return found, nil
}

func (p *proxy) procFile(name string) string {
	if p.process == nil {
		return ""
	}
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.process.Process.Pid, name))
	return string(text)
}

func (p *proxy) cpu() time.Duration {
	const userField, systemField = 11, 12
	_, afterName, found := strings.Cut(p.procFile("stat"), ") ")
	if !found {
		return 0
	}
	fields := strings.Fields(afterName)
	user, _ := strconv.Atoi(fields[userField])
	system, _ := strconv.Atoi(fields[systemField])
	return time.Duration(user+system) * clockTick
}
