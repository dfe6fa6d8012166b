// Dist builds the release files: for each platform an archive, an npm package and a .vsix, and then their checksums.
// It runs from the root of the checkout, through `make dist`. It calls make, go and node, and writes to the output folder and a temporary one.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	noticesName   = "THIRD-PARTY-NOTICES.txt"
	checksumsName = "SHA256SUMS"
)

// Node's names for Go's systems and processors, which npm and VS Code use.
var (
	nodeSystems    = map[string]string{"linux": "linux", "darwin": "darwin", "windows": "win32"}
	nodeProcessors = map[string]string{"amd64": "x64", "arm64": "arm64"}
)

type release struct {
	version string
	out     string
	vsix    bool
}

func main() {
	log.SetFlags(0)
	var r release
	flag.StringVar(&r.version, "version", "", "the version to build")
	flag.StringVar(&r.out, "out", "dist", "the folder to write to")
	flag.BoolVar(&r.vsix, "vsix", true, "also package the VS Code extension")
	flag.Parse()
	if r.version == "" || flag.NArg() == 0 {
		log.Fatal("usage: dist -version VERSION [-out FOLDER] [-vsix=false] SYSTEM-PROCESSOR...")
	}
	if err := r.build(flag.Args()); err != nil {
		log.Fatal("dist: ", err)
	}
}

func (r release) build(platforms []string) (err error) {
	if r.out, err = filepath.Abs(r.out); err != nil {
		return err
	}
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return err
	}
	var checksums strings.Builder
	for _, platform := range platforms {
		paths, err := r.buildPlatform(platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(data), filepath.Base(path))
			log.Printf("%-40s %5.1f MB", filepath.Base(path), float64(len(data))/1e6)
		}
	}
	return os.WriteFile(filepath.Join(r.out, checksumsName), []byte(checksums.String()), 0o644)
}

// buildPlatform returns the paths of the files that it made.
func (r release) buildPlatform(platform string) ([]string, error) {
	system, processor, _ := strings.Cut(platform, "-")
	if nodeSystems[system] == "" || nodeProcessors[processor] == "" {
		return nil, errors.New("a platform is linux, darwin or windows, then -amd64 or -arm64")
	}
	stage, err := os.MkdirTemp("", "condenser-dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(stage)

	name := fmt.Sprintf("condenser-%s-%s", r.version, platform)
	binary, archive, pack := filepath.Join(stage, "condenser"), filepath.Join(r.out, name+".tar.gz"), packTar
	if system == "windows" {
		binary, archive, pack = binary+".exe", filepath.Join(r.out, name+".zip"), packZip
	}
	env := []string{"GOOS=" + system, "GOARCH=" + processor, "CGO_ENABLED=0"}
	if _, err := run(env, "make", "build", "VERSION="+r.version, "BINARY="+filepath.ToSlash(binary)); err != nil {
		return nil, err
	}
	linked, err := goComponents(env)
	if err != nil {
		return nil, err
	}
	notices := filepath.Join(stage, noticesName)
	if err := writeNotices(notices, linked); err != nil {
		return nil, err
	}
	members, err := readMembers(binary, notices)
	if err != nil {
		return nil, err
	}
	if err := writeArchive(archive, pack, name, members); err != nil {
		return nil, err
	}

	target := nodeSystems[system] + "-" + nodeProcessors[processor]
	npmPackage := filepath.Join(r.out, fmt.Sprintf("condenser-%s-%s.tgz", r.version, target))
	manifest, err := npmManifestFor(r.version, nodeSystems[system], nodeProcessors[processor], filepath.Base(binary))
	if err != nil {
		return nil, err
	}
	if err := writeArchive(npmPackage, packTar, "package", append(members, manifest)); err != nil {
		return nil, err
	}
	if !r.vsix {
		return []string{archive, npmPackage}, nil
	}

	// The packager adds the notices of the npm packages that it bundles.
	vsix := filepath.Join(r.out, fmt.Sprintf("condenser-%s-%s.vsix", r.version, target))
	_, err = run(nil, "node", "vscode-client/scripts/package.mjs",
		"--target", target, "--version", r.version, "--binary", binary, "--notices", notices, "--out", vsix)
	return []string{archive, npmPackage, vsix}, err
}

// run returns a command's output. Its errors go straight to the terminal.
func run(env []string, name string, args ...string) (string, error) {
	command := exec.Command(name, args...)
	command.Env, command.Stderr = append(os.Environ(), env...), os.Stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return strings.TrimSpace(string(output)), nil
}
