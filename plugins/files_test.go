package plugins

import (
	"io/fs"
	"regexp"
	"testing"
)

func TestTheBinaryHoldsNothingThatOnlyDevelopersNeed(t *testing.T) {
	unwanted := regexp.MustCompile(`(^|[/.])(node_modules|dev|tests?|e2e|out|package-lock|tsconfig)([/.]|$)`)
	err := fs.WalkDir(Files, ".", func(path string, _ fs.DirEntry, err error) error {
		if unwanted.MatchString(path) {
			t.Errorf("%s is embedded", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
