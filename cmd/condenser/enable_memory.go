package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"condenser/experiments"
	"condenser/plugins/install"
)

const memorySetting, memoryFlag = "projectMemory", "project-memory"

// offerMemory stores the user's choice of projectMemory. It asks only on a terminal, and only until the settings have an answer.
func (a *app) offerMemory(command *cobra.Command, job *install.Job, memoryOffer string) error {
	path := cmp.Or(a.configFlag, filepath.Join(job.DataDir, "config.json"))
	file := experiments.File{}.Reread(path, true)
	isOn, _ := command.Flags().GetBool(memoryFlag)
	switch isChosen := command.Flags().Changed(memoryFlag); {
	case file.Sets(memorySetting):
		if settings, _ := a.settings(); isChosen && settings.ProjectMemory != isOn {
			return fmt.Errorf("the plugin is enabled, but %s sets %s to %t: change it there", path, memorySetting, settings.ProjectMemory)
		}
		return nil
	case isChosen:
	case term.IsTerminal(int(os.Stdin.Fd())) && terminalWidth(command.OutOrStdout()) > 0:
		job.Say("\n%s", memoryOffer)
		answer, err := ask(command, "Turn it on? [y/N] ")
		if err != nil {
			return nil // the plugin is enabled all the same
		}
		isOn = strings.HasPrefix(strings.ToLower(answer), "y")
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

// ask reads a line, unless the user interrupts.
func ask(command *cobra.Command, question string) (string, error) {
	fmt.Fprint(command.OutOrStdout(), question)
	answers := make(chan string, 1)
	go func() {
		defer close(answers)
		if line, err := bufio.NewReader(command.InOrStdin()).ReadString('\n'); err == nil {
			answers <- strings.TrimSpace(line)
		}
	}()
	select {
	case answer, isGiven := <-answers:
		if isGiven {
			return answer, nil
		}
	case <-command.Context().Done():
	}
	fmt.Fprintln(command.OutOrStdout())
	return "", errInterrupted
}
