package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"condenser/gateway/runs"
	"condenser/internal/textfile"
	"condenser/session"
	"condenser/session/report"
)

func newNowCommand() *cobra.Command {
	var params session.CondenseParams
	var size tokenCount
	command := newSteeringCommand("now", "Condense a live task now", func(c taskCall, t target) error {
		params.TaskID, params.Target = t.taskID, int(size)
		if file := c.flag("narrative"); file != "" {
			text, err := readNarrative(file)
			if err != nil {
				return err
			}
			params.Narrative = &text
		} else if params.Covers != "" {
			return c.misuse("--covers needs --narrative")
		}
		switch {
		case c.isOn("edit"):
			return editAndCondense(c, t, params)
		case c.isOn("preview"):
			return printPreview(c, t, params)
		}
		return condenseNow(c, t, params)
	})
	command.Example = "  condenser now --focus \"the failing migration\"\n  condenser now --preview\n  condenser now --edit"
	flags := command.Flags()
	flags.StringVar(&params.Focus, "focus", "", "`TEXT` that says what to keep above all")
	flags.Var(&size, "target", "the most that the whole request may have afterwards (default: the target in force)")
	flags.Bool("preview", false, "print the condensed message, and apply nothing")
	flags.Bool("edit", false, "edit the narrative in $VISUAL or $EDITOR first")
	flags.String("narrative", "", "take the narrative from this `FILE`")
	flags.StringVar(&params.Covers, "covers", "", "the `HANDLE` of the last message that the file tells of (default: the newest)")
	command.MarkFlagsMutuallyExclusive("preview", "edit")
	return command
}

func condenseNow(c taskCall, t target, params session.CondenseParams) error {
	made, err := runs.Condense.Run(c.Context(), c.tasks, t.run.Control, params)
	if err != nil {
		return err
	}
	if !made.Changed && params.Narrative != nil {
		return errors.New("nothing was condensed: " + made.Reason)
	}
	status, err := c.status(t)
	if err != nil {
		return err
	}
	return c.print(label(status) + ": " + made.Sentence())
}

func printPreview(c taskCall, t target, params session.CondenseParams) error {
	preview, err := runs.Preview.Run(c.Context(), c.tasks, t.run.Control, params)
	if err != nil {
		return err
	}
	if !preview.Changed {
		c.notice("Nothing would be condensed: %s.", preview.Reason)
		return nil
	}
	if preview.Reason != "" {
		c.notice("The builtin stood in: %s.", strings.TrimSuffix(preview.Reason, "."))
	}
	defer c.notice("This would take the context from %s to %s tokens. Nothing was applied: run it without --preview, or with --edit.",
		report.Short(preview.TokensBefore), report.Short(preview.TokensAfter))
	return c.print(preview.Condensed)
}

// editAndCondense keeps the edited file whenever it holds edits that were not applied.
func editAndCondense(c taskCall, t target, params session.CondenseParams) error {
	preview, err := runs.Preview.Run(c.Context(), c.tasks, t.run.Control, params)
	if err != nil {
		return err
	}
	if !preview.Changed {
		return c.print("Nothing was condensed: " + preview.Reason + ".")
	}
	file, err := os.CreateTemp("", "condenser-narrative-*.md")
	if err != nil {
		return err
	}
	_, err = file.WriteString(preview.Narrative + "\n")
	err = cmp.Or(errors.Join(err, file.Close()), runEditor(file.Name()))
	edited, unread := readNarrative(file.Name())
	isUntouched := edited == strings.TrimSpace(preview.Narrative)
	if !isUntouched {
		params.Narrative, params.Covers = &edited, preview.Covers
	}
	if err = cmp.Or(err, unread); err == nil {
		err = condenseNow(c, t, params)
	}
	if err != nil && !isUntouched && !errors.Is(unread, errEmptyNarrative) {
		return fmt.Errorf("%w\nYour edits are kept in %s: apply them with --narrative %[2]s --covers %s", err, file.Name(), preview.Covers)
	}
	return errors.Join(err, os.Remove(file.Name()))
}

var errEmptyNarrative = errors.New("the narrative is empty, so nothing was applied")

func readNarrative(path string) (string, error) {
	raw, err := os.ReadFile(path)
	text := strings.TrimSpace(strings.ReplaceAll(string(textfile.Decode(raw)), "\r\n", "\n"))
	if err == nil && text == "" {
		err = errEmptyNarrative
	}
	return text, err
}

// runEditor has a shell read the variable, as git does, so that it may hold arguments.
func runEditor(path string) error {
	chosen := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	editor := exec.Command("sh", "-c", cmp.Or(chosen, "vi")+` "$1"`, "sh", path)
	if runtime.GOOS == "windows" {
		editor = exec.Command("powershell", "-NoProfile", "-Command", "& "+cmp.Or(chosen, "notepad")+" $env:CONDENSER_NARRATIVE | Out-Null; exit $LASTEXITCODE")
		editor.Env = append(os.Environ(), "CONDENSER_NARRATIVE="+path)
	}
	editor.Stdin, editor.Stdout, editor.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := editor.Run(); err != nil {
		return fmt.Errorf("the editor failed (%w), so nothing was applied: check $VISUAL and $EDITOR", err)
	}
	return nil
}
