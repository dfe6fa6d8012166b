package main

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
)

func inProject(t *testing.T, files map[string]string) {
	t.Helper()
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", tree); err != nil {
		t.Fatal(err)
	}
}

func TestNoticesHoldEveryLicenceAndNeedOne(t *testing.T) {
	inProject(t, map[string]string{
		"a/License.txt": "terms of a", "a/NOTICE": "notice of a", "a/taken/LICENSE": "terms of what a took",
		"b/license.go": "package b",
	})
	if err := writeNotices(noticesName, []component{{"a v1.0.0", []string{"a", "a/taken"}}}); err != nil {
		t.Fatal(err)
	}
	notices, _ := os.ReadFile(noticesName)
	for _, want := range []string{"\na v1.0.0\n", "terms of a", "notice of a", "terms of what a took"} {
		if !strings.Contains(string(notices), want) {
			t.Errorf("the notices lack %q", want)
		}
	}
	err := writeNotices(noticesName, []component{{"b v2.0.0", []string{"b"}}})
	if err == nil || !strings.Contains(err.Error(), "b v2.0.0 has no licence") {
		t.Errorf("a module without a licence: %v", err)
	}
}

// check-dist unpacks only this machine's archive, which is never the zip.
func TestZipHoldsTheBinaryAndTheManual(t *testing.T) {
	inProject(t, map[string]string{
		"stage/condenser.exe": "binary", "stage/notices": "", "LICENSE": "", "README.md": "", "CHANGELOG.md": "",
		"CONTRIBUTING.md": "", "SECURITY.md": "", "docs/start.md": "manual",
	})
	members, err := readMembers(filepath.Join("stage", "condenser.exe"), filepath.Join("stage", "notices"))
	if err != nil {
		t.Fatal(err)
	}
	if err := writeArchive("out.zip", packZip, "top", members); err != nil {
		t.Fatal(err)
	}
	archive, err := zip.OpenReader("out.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	for name, want := range map[string]string{"top/condenser.exe": "binary", "top/docs/start.md": "manual", "top/notices": ""} {
		if got, err := fs.ReadFile(archive, name); err != nil || string(got) != want {
			t.Errorf("%s holds %q, error %v", name, got, err)
		}
	}
}

func TestAnNpmPackageIsItsBinaryAloneUnderANameThatNobodyCanRegister(t *testing.T) {
	t.Chdir("../..")
	file, err := npmManifestFor("1.2.3", "win32", "arm64", "condenser.exe")
	if err != nil {
		t.Fatal(err)
	}
	var manifest map[string]any
	if err := json.Unmarshal(file.data, &manifest); err != nil {
		t.Fatal(err)
	}
	delete(manifest, "description")
	want := map[string]any{
		"name": "Condenser", "version": "1.2.3", "license": "MIT", "private": true,
		"os": []any{"win32"}, "cpu": []any{"arm64"}, "bin": map[string]any{"condenser": "condenser.exe"},
	}
	if !reflect.DeepEqual(manifest, want) {
		t.Errorf("got %v", manifest)
	}
}
