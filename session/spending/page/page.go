// Package page draws a spending report as one HTML page, which has no script and loads nothing.
package page

import (
	_ "embed"
	"html/template"
	"io"
	"strings"

	"condenser/session/report"
	"condenser/session/spending"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
)

var layout = template.Must(template.New("page").Funcs(template.FuncMap{
	"style":  func() template.CSS { return template.CSS(style) },
	"tokens": report.Short, "dollars": spending.Dollars, "number": spending.Number, "count": spending.Count, "share": spending.Percent,
	"day": day, "week": weekName, "length": length[int],
	"head": head, "tail": tail,
	// Every second piece stood between backticks.
	"pieces": func(text string) []string { return strings.Split(text, "`") },
	"isOdd":  func(index int) bool { return index%2 == 1 },
}).Parse(markup))

// Write draws the report.
func Write(out io.Writer, made *spending.Report) error { return layout.Execute(out, view{made}) }
