package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// printable spells out the characters by which text could control a terminal or reorder a line.
// It spells them as JSON does, so JSON stays valid and means the same.
func printable(text string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069 {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// oneLine is printable for a table's cell.
func oneLine(text string) string { return printable(strings.Join(strings.Fields(text), " ")) }

func clip(text string, length int) string {
	if runes := []rune(oneLine(text)); len(runes) > length {
		return string(runes[:length-1]) + "…"
	}
	return oneLine(text)
}

// terminalWidth is 0 unless out is a terminal that can redraw a line.
func terminalWidth(out io.Writer) int {
	if file, ok := out.(*os.File); ok && os.Getenv("TERM") != "dumb" {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			return width
		}
	}
	return 0
}

// redraw replaces a terminal's last line with another, or with none. It writes nothing anywhere else.
func redraw(out io.Writer, line string) {
	if terminalWidth(out) > 0 {
		fmt.Fprint(out, "\r\x1b[K", line)
	}
}

func (c call) print(text string) error {
	_, err := fmt.Fprintln(c.OutOrStdout(), printable(strings.TrimSuffix(text, "\n")))
	return err
}

func (c call) notice(format string, args ...any) {
	fmt.Fprintln(c.ErrOrStderr(), printable(fmt.Sprintf(format, args...)))
}

func (c call) printJSON(value any) error {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return c.print(out.String())
}

// printResult prints the value with --json, and otherwise the text.
func (c call) printResult(value any, text string) error {
	if c.isOn("json") {
		return c.printJSON(value)
	}
	return c.print(text)
}

func withJSON(command *cobra.Command) *cobra.Command {
	command.Flags().Bool("json", false, "print JSON")
	return command
}

// table is rows of cells, printed in columns.
type table [][]any

func (t *table) add(cells ...any) { *t = append(*t, cells) }

func (t table) String() string {
	var text strings.Builder
	out := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range t {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = strings.NewReplacer("\n", " ", "\t", " ").Replace(printable(fmt.Sprint(cell)))
		}
		fmt.Fprintln(out, strings.Join(cells, "\t"))
	}
	out.Flush()
	return text.String()
}

func diskSize(bytes int64) string {
	switch {
	case bytes < 1e6:
		return fmt.Sprintf("%d kB", (bytes+999)/1e3)
	case bytes < 1e9:
		return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
	}
	return fmt.Sprintf("%.1f GB", float64(bytes)/1e9)
}

func localTime(at time.Time) string { return at.Local().Format("2006-01-02 15:04") }

func plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}

func percent(part, whole int) string { return fmt.Sprintf("%d%%", part*100/max(whole, 1)) }
