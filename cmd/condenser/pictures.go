package main

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"condenser/session/recall"
)

// savePictures writes a page's pictures to a file, or into a folder, and replaces none. With no path it says that it could.
func savePictures(command *cobra.Command, page recall.Page, path string) error {
	switch {
	case path == "" && page.Pictures != nil:
		notice(command, "%s has %s, which this text can't show: run the command again with --save FOLDER, and open what it saves.", page.Handle, plural(len(page.Pictures), "picture"))
		return nil
	case path != "" && page.Pictures == nil:
		return fmt.Errorf("%s has no picture to save: name one message that shows [picture], with no --offset", page.Handle)
	}
	var failures error
	for at, picture := range page.Pictures {
		name := pictureName(path, page.Handle, picture, at+1)
		if err := savePicture(name, picture); err != nil {
			failures = errors.Join(failures, fmt.Errorf("picture %d was not saved: %w", at+1, err))
			continue
		}
		notice(command, "Saved %s.", name)
	}
	return failures
}

// pictureName numbers a message's pictures from the second on.
func pictureName(path, handle string, picture recall.Picture, number int) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		// The type is the conversation's text, so only a known one becomes part of a path.
		endings := map[string]string{"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/webp": ".webp"}
		path = filepath.Join(path, handle+cmp.Or(endings[picture.MediaType], ".picture"))
	}
	if number == 1 {
		return path
	}
	ending := filepath.Ext(path)
	return fmt.Sprint(strings.TrimSuffix(path, ending), "-", number, ending)
}

func savePicture(name string, picture recall.Picture) error {
	if picture.Data == "" {
		return fmt.Errorf("the message has only a link to it, %s", picture.Link)
	}
	data, err := base64.StdEncoding.DecodeString(picture.Data)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("%w: give --save a new file's name, or a folder", err)
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
