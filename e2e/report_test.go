package e2e

import "github.com/tidwall/gjson"

// checkReport holds what `report` reads in the agent's own logs against the turns that the provider answered.
func (m *machine) checkReport(turns int) {
	m.t.Helper()
	made := gjson.Parse(m.condenser("report", "--json"))
	// Titles and summaries are calls too, and some agents log those.
	if calls := int(made.Get("total.calls").Int()); calls < turns || calls > len(m.provider.Requests()) {
		m.t.Errorf("the report has %d calls, for %d turns in %d requests", calls, turns, len(m.provider.Requests()))
	}
	// Gemini CLI gets by with cutting its tools' output.
	lacksCompaction := made.Get("compactions.0.turns").Int() != 1 && m.agent.command[0] != "gemini"
	if lacksCompaction || made.Get("problems.0").Exists() || !made.Get("unusedTools.0.tools.0").Exists() {
		m.t.Errorf("the report is %s", made.Get("@ugly"))
	}
}
