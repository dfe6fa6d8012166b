package experiments_test

import (
	"strings"
	"testing"

	"condenser/experiments"
)

func TestAFlagIsAddedToAFileAsPeopleSaveIt(t *testing.T) {
	for _, text := range []string{
		"", "{}", "// Mine.", "// A { in a comment.\r\n{\r\n  \"economy\": true, // Cheaper.\r\n}\r\n", `{"economy":true}`, "// Old.\r{\"economy\": true}", "{ /* none */ }\n",
	} {
		file := experiments.File{Text: text}
		edited, err := file.WithFlag("projectMemory", true)
		if err != nil || file.Sets("projectMemory") || !(experiments.File{Text: edited}).Sets("projectMemory") {
			t.Fatalf("%q became %q (%v)", text, edited, err)
		}
		settings, err := experiments.Default().With([]byte(edited))
		if err != nil || !settings.ProjectMemory || settings.Economy != strings.Contains(text, "economy") || strings.Count(edited, "/") != strings.Count(text, "/") {
			t.Errorf("%q became %q (%v)", text, edited, err)
		}
	}
}
