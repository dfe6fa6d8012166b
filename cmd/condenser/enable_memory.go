package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"condenser/experiments"
	"condenser/plugins/install"
)

const memorySetting, memoryFlag = "projectMemory", "project-memory"

// offerMemory stores the user's choice of projectMemory. It asks only on a terminal, and only until the settings have an answer.
func offerMemory(c call, job *install.Job, memoryOffer string) error {
	path := cmp.Or(c.flag("config"), filepath.Join(job.DataDir, "config.json"))
	file := experiments.File{}.Reread(path, true)
	isOn := c.isOn(memoryFlag)
	switch isChosen := c.Flags().Changed(memoryFlag); {
	case file.Sets(memorySetting):
		if settings, _ := c.settings(); isChosen && settings.ProjectMemory != isOn {
			return fmt.Errorf("the plugin is enabled, but %s sets %s to %t: change it there", path, memorySetting, settings.ProjectMemory)
		}
		return nil
	case isChosen:
	case term.IsTerminal(int(os.Stdin.Fd())) && terminalWidth(c.OutOrStdout()) > 0:
		fmt.Fprintf(c.OutOrStdout(), "\n%s\nTurn it on? [y/N] ", memoryOffer)
		answer, err := await(c, func() (string, error) { return bufio.NewReader(c.InOrStdin()).ReadString('\n') })
		if err != nil {
			return c.print("") // the plugin is enabled all the same
		}
		isOn = strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "y")
	default:
		job.Say("\n%s\nTo turn it on: condenser enable %s --%s", memoryOffer, job.Command, memoryFlag)
		return nil
	}
	text, err := file.WithFlag(memorySetting, isOn)
	if err == nil {
		err = os.WriteFile(path, []byte(text), 0o600)
	}
	if err != nil {
		return fmt.Errorf("the plugin is enabled, but %s was not saved (%w): set it in %s by hand", memorySetting, err, path)
	}
	if job.Say("Set %s to %t in %s.", memorySetting, isOn, path); isOn {
		job.Say("To add a project's earlier sessions, run 'condenser import --project' in it.")
	}
	return nil
}
