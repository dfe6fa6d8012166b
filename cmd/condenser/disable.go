package main

import (
	"strings"

	"github.com/spf13/cobra"

	"condenser/plugins/install"
)

func newDisableCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "disable AGENT",
		Short: "Remove Condenser's plugin from an agent",
		Long: `Remove Condenser's plugin from an agent. Your tasks and settings stay.
AGENT is one of: ` + strings.Join(install.Commands(), ", ") + ".",
		Args:      arguments(1, 1),
		ValidArgs: install.Commands(),
		RunE: runE(func(c call) error {
			job, err := c.pluginJob()
			if err != nil {
				return err
			}
			switch wasThere, err := job.Disable(); {
			case err != nil:
				return err
			case wasThere:
				job.Say("Disabled.%s Your tasks stay in %s", job.RestartAdvice(), job.DataDir)
			default:
				job.Say("Condenser is not enabled in %s. Nothing was changed.", job.Name)
			}
			return nil
		}),
	}
}
