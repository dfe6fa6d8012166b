package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"
)

// stamp is every member's date, so that the same source gives the same archive.
var stamp = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

type member struct {
	name string
	mode fs.FileMode
	data []byte
}

// readMembers reads what every archive holds: the binary, its notices and the manual.
func readMembers(binary, notices string) ([]member, error) {
	sources := []string{binary, notices, "LICENSE", "README.md", "CHANGELOG.md", "CONTRIBUTING.md", "SECURITY.md"}
	err := filepath.WalkDir("docs", func(source string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			sources = append(sources, source)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var members []member
	for _, source := range sources {
		m := member{name: filepath.ToSlash(source), mode: 0o644}
		if source == binary || source == notices {
			m.name = filepath.Base(source)
		}
		if source == binary {
			m.mode = 0o755
		}
		if m.data, err = os.ReadFile(source); err != nil {
			return nil, err
		}
		members = append(members, m)
	}
	return members, nil
}

// writeArchive packs the members into one folder of an archive.
func writeArchive(archive string, pack func(io.Writer, []member) error, folder string, members []member) error {
	members = slices.Clone(members)
	for i := range members {
		members[i].name = path.Join(folder, members[i].name)
	}
	var packed bytes.Buffer
	if err := pack(&packed, members); err != nil {
		return err
	}
	return os.WriteFile(archive, packed.Bytes(), 0o644)
}

func packTar(out io.Writer, members []member) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	for _, m := range members {
		if err := archive.WriteHeader(&tar.Header{Name: m.name, Mode: int64(m.mode), Size: int64(len(m.data)), ModTime: stamp}); err != nil {
			return err
		}
		if _, err := archive.Write(m.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func packZip(out io.Writer, members []member) error {
	archive := zip.NewWriter(out)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name, Method: zip.Deflate, Modified: stamp}
		header.SetMode(m.mode)
		file, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := file.Write(m.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
