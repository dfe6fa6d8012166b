package main

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"condenser/session/recall"
)

// savePictures writes a page's pictures to the file or folder of --save, and replaces none. Without the flag it says that it could.
func (c call) savePictures(page recall.Page) error {
	path := c.flag("save")
	switch {
	case path == "" && page.Pictures != nil:
		c.notice("%s has %s, which this text can't show: run the command again with --save FOLDER, and open what it saves.", page.Handle, plural(len(page.Pictures), "picture"))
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
		c.notice("Saved %s.", name)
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
