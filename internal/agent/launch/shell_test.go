package launch

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Each shell that is installed starts a program from the line. `make e2e-wine` puts PowerShell on PATH.
func TestBashAndPowerShellBothRunALineForWindows(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "Zoë O'Neil’s $HOME `id` “x” & (co); 100% #1, @{a}")
	program, script := filepath.Join(folder, "echo"), "#!/bin/sh\nprintf '%s\\n' \"$@\"\n"
	if runtime.GOOS == "windows" {
		t.Skip("the program is a shell script")
	}
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(program, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	line := lineForBashOrPowerShell([]string{program, "--data-dir", "C:" + folder}) + "; exit 0"
	for _, shell := range [][]string{{"bash", "-c"}, {"pwsh", "-NoProfile", "-Command"}} {
		t.Run(shell[0], func(t *testing.T) {
			if _, err := exec.LookPath(shell[0]); err != nil {
				t.Skip("it is not installed")
			}
			command := exec.Command(shell[0], append(shell[1:], line)...)
			command.Env = []string{"HOME=" + t.TempDir(), "POWERSHELL_TELEMETRY_OPTOUT=1", "DOTNET_ROOT=" + os.Getenv("DOTNET_ROOT"), "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"}
			if output, err := command.CombinedOutput(); string(output) != "--data-dir\nC:"+folder+"\n" {
				t.Errorf("%s\nprinted %s (%v)", line, output, err)
			}
		})
	}
}
