// Package kilo describes Kilo's command line, as of 7.7.7. It is built on opencode, and adds an <environment_details> report as Roo Code does.
package kilo

import (
	"condenser/internal/agent/opencode"
	"condenser/internal/agent/profile"
)

var Profile = profile.Profile{
	Name:       "Kilo",
	Borrows:    []string{"opencode", "Roo Code"}, // its editor extension began as a fork of that
	UserAgents: []string{"kilo/", "kilo-code/"},
	Limit:      opencode.Profile.Limit,
	RuleFiles:  []string{".kilocoderules"},
}
