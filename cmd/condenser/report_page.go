package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"condenser/internal/wholefile"
	"condenser/session/spending"
	"condenser/session/spending/page"
)

// checkPageFile refuses a file that --html must not replace, before the logs are read. `--html *.jsonl` would make a log the page.
func checkPageFile(file string, logs []string) error {
	if file == "" {
		return errors.New("--html is empty: name a file, such as bill.html, or give - for stdout")
	}
	if file == "-" {
		return nil
	}
	existing, err := os.Stat(file)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Dir(file)); err != nil {
			return fmt.Errorf("there is no folder %s for the page: make it, or give --html another file", filepath.Dir(file))
		}
		return nil
	} else if err != nil {
		return fmt.Errorf("the page can't be written (%w): give --html another file", err)
	}
	isLog := slices.ContainsFunc(logs, func(path string) bool {
		log, err := os.Stat(path)
		return err == nil && os.SameFile(log, existing)
	})
	switch {
	case !existing.Mode().IsRegular():
		return fmt.Errorf("%s is not a file: give --html one such as bill.html, or - for stdout", file)
	case isLog:
		return fmt.Errorf("%s is one of the logs, and the page would replace it: give --html a file such as bill.html", file)
	case existing.Size() > 0 && !isPageName(linkedTo(file)):
		return fmt.Errorf("%s exists and is no .html file, so it is not replaced: give --html a file such as bill.html, before the logs", file)
	}
	return nil
}

func isPageName(file string) bool {
	return slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(file)))
}

// linkedTo follows links, so that a write replaces the file and not the link.
func linkedTo(file string) string {
	if target, err := filepath.EvalSymlinks(file); err == nil {
		return target
	}
	return file
}

func writePage(c call, file string, made *spending.Report) error {
	var text strings.Builder
	if err := page.Write(&text, made); err != nil {
		return err
	}
	if file == "-" {
		return c.print(text.String())
	}
	if err := wholefile.Write(linkedTo(file), []byte(printable(text.String())), 0o600); err != nil {
		return fmt.Errorf("the page can't be written (%w): give --html a file in another folder", err)
	}
	c.notice("Wrote %s. It names your projects and quotes what you typed, so only you can read it.", file)
	return nil
}
