package experiments

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const everySetting = `{
	"autoCondenseContext": true, "threshold": 0.5, "modelThresholds": {"gpt-4.1": 0.6},
	"warningThreshold": 0.4, "target": 0.1, "preserveRecent": 0, "compressTools": false, "notifyUser": false,
	"summarizer": {
		"provider": "openai", "baseUrl": "http://localhost:11434/v1", "model": "small", "apiKeyEnv": "MY_KEY",
		"prompt": "Be brief.", "contextWindow": 8192, "inputPrice": 0, "outputPrice": 1.5,
		"timeoutSeconds": 60, "waitSeconds": 0
	}
}`

func custom() Settings {
	return Settings{
		AutoCondenseContext: true, Threshold: 0.5, ModelThresholds: map[string]float64{"gpt-4.1": 0.6},
		WarningThreshold: 0.4, Target: 0.1,
		Summarizer: Summarizer{
			Provider: ProviderOpenAI, BaseURL: "http://localhost:11434/v1", Model: "small", APIKeyEnv: "MY_KEY",
			Prompt: "Be brief.", ContextWindow: 8192, InputPrice: new(0.0), OutputPrice: new(1.5), TimeoutSeconds: 60,
		},
	}
}

func checkWith(t *testing.T, base Settings, input string, want Settings) {
	t.Helper()
	got, err := base.With([]byte(input))
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("With(%s): error %v, difference:\n%s", input, err, diff)
	}
}

func TestEverySettingIsRead(t *testing.T) {
	checkWith(t, Default(), everySetting, custom())
	checkWith(t, Default(), `{"$schema": "x", "condenser": `+everySetting+`}`, custom())
}

func TestOverlayChangesOnlyWhatItNames(t *testing.T) {
	for input, change := range map[string]func(*Settings){
		``:                 func(*Settings) {},
		`null`:             func(*Settings) {},
		"// nothing yet":   func(*Settings) {},
		`{"condenser":{}}`: func(*Settings) {},
		"// mine\n{/* all */ \"threshold\": 1,} // end":                    func(s *Settings) { s.Threshold = 1 },
		`{"condenser.threshold": 0.05}`:                                    func(s *Settings) { s.Threshold = 0.05 },
		`{"threshold": null, "compressTools": ""}`:                         func(s *Settings) { s.Threshold, s.CompressTools = 0.8, true },
		`{"summarizer": {"provider": "Anthropic"}}`:                        func(s *Settings) { s.Summarizer.Provider = ProviderAnthropic },
		`{"condenser.summarizer.model": " big "}`:                          func(s *Settings) { s.Summarizer.Model = "big" },
		`{"summarizer.inputPrice": null}`:                                  func(s *Settings) { s.Summarizer.InputPrice = nil },
		`{"summarizer": null}`:                                             func(s *Settings) { s.Summarizer = Default().Summarizer },
		`{"modelWindows": {"qwen3:8b": 32768}}`:                            func(s *Settings) { s.ModelWindows = map[string]int{"qwen3:8b": 32768} },
		`{"thresholdTokens": 100000, "economy": true, "cacheSeconds": 60}`: func(s *Settings) { s.ThresholdTokens, s.Economy, s.CacheSeconds = 100_000, true, 60 },
		`{"keepDays": 90}`:                                                 func(s *Settings) { s.KeepDays = 90 },
		`{"modelThresholds": {}}`:                                          func(s *Settings) { s.ModelThresholds = nil },
		`{"modelThresholds": {"o3": 0.3}}`:                                 func(s *Settings) { s.ModelThresholds = map[string]float64{"o3": 0.3} },
		`{"modelThresholds.gpt-5.1": 0.3}`:                                 func(s *Settings) { s.ModelThresholds["gpt-5.1"] = 0.3 },
	} {
		base, want := custom(), custom()
		change(&want)
		checkWith(t, base, input, want)
		if !cmp.Equal(base, custom()) {
			t.Errorf("With(%s) wrote to the original", input)
		}
	}
}

func TestBadSettingIsNamedWithItsRemedy(t *testing.T) {
	for input, phrases := range map[string][]string{
		`{"threshold": 80}`:                         {"threshold is 80", "write 0.8"},
		`{"warningThreshold": "70%"}`:               {`warningThreshold is "70%"`, "write 0.7"},
		`{"target": "0.2"}`:                         {`target is "0.2"`, "without quotes"},
		`{"keepDays": 0}`:                           {"keepDays is 0", "null to keep every task"},
		`{"keepDays": 0.5}`:                         {"keepDays is 0.5", "whole number of days"},
		`{"target": 0}`:                             {"target is 0", "above 0"},
		`{"modelWindows": {"o3": 200}}`:             {`modelWindows["o3"] is 200`, "write 200000"},
		`{"modelThresholds": {"o3": 55}}`:           {`modelThresholds["o3"] is 55`, "write 0.55"},
		`{"treshold": 0.5}`:                         {`"treshold"`, `did you mean "threshold"`},
		`{"autoCondense": true}`:                    {`did you mean "autoCondenseContext"`},
		`{"summariser": {}}`:                        {`did you mean "summarizer"`},
		`{"summarizer": {"base_url": "x"}}`:         {`did you mean "summarizer.baseUrl"`},
		`{"model": "small"}`:                        {`did you mean "summarizer.model"`},
		`{"colour": 1}`:                             {`"colour"`, "preserveRecent"},
		`{"notifyUser": "yes"}`:                     {`notifyUser is "yes"`, "true or false"},
		`{"preserveRecent": 2.5}`:                   {"preserveRecent is 2.5", "whole number"},
		`{"summarizer": "builtin"}`:                 {`{"provider": "builtin"}`},
		`{"summarizer.provider": "antropic"}`:       {`Did you mean "anthropic"`},
		`{"summarizer.provider": "ollama"}`:         {`use "openai"`},
		`{"summarizer.baseUrl": "localhost:11434"}`: {`baseUrl is "localhost:11434"`, "http://"},
		`{"summarizer.inputPrice": -1}`:             {"inputPrice is -1", "dollars"},
		`{"summarizer.timeoutSeconds": 0}`:          {"timeoutSeconds is 0", "seconds"},
		`{"summarizer.waitSeconds": 1e30}`:          {"waitSeconds", "86400"},
		`{"notifyUser": true, "target": 20, "x":1}`: {"target is 20", `"x"`},
		`[0.8]`:                         {"JSON object"},
		"{\n\"target\": 0.1\n\"x\": 1}": {"line 3"},
		strings.Repeat("[", maxBytes):   {"not valid JSON"},
		strings.Repeat(" ", maxBytes+1): {"256 KB"},
	} {
		got, err := custom().With([]byte(input))
		for _, phrase := range phrases {
			if err == nil || !strings.Contains(err.Error(), phrase) {
				t.Errorf("With(%.60s): the error lacks %q: %v", input, phrase, err)
			}
		}
		if !cmp.Equal(got, custom()) {
			t.Errorf("With(%.60s) failed, yet changed the settings", input)
		}
	}
}

func TestKeyIsRefusedAndNeverRepeated(t *testing.T) {
	for _, key := range []string{"sk-made-up-0000", "gsk_" + strings.Repeat("madeUp00", 5)} {
		for _, form := range []string{
			`{"apiKey": "KEY"}`, `{"summarizer": {"api_key": "KEY"}}`, `{"summarizer.apiKeyEnv": "KEY"}`,
			`{"summarizer.apiKeyEnv": KEY}`, `{"summarizer.apiKeyEnv": ["KEY"]}`, `{"summarizer.provider": "KEY"}`,
			`{"summarizer.baseUrl": "https://me:KEY@localhost"}`, `{"summarizer.baseUrl": "localhost?key=KEY"}`, `{"KEY": 1}`,
		} {
			_, err := Default().With([]byte(strings.ReplaceAll(form, "KEY", key)))
			if err == nil || strings.Contains(err.Error(), key) {
				t.Errorf("%s: error %v", form, err)
			}
		}
	}
}

func TestFileReadsAsEditorsSaveIt(t *testing.T) {
	const text = "// mine\r\n{\r\n  \"threshold\": 0.5,\r\n}\r\n"
	path := filepath.Join(t.TempDir(), "config.json")
	read := func(content string) (Settings, error) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return Default().WithFile(path)
	}
	if _, err := Default().WithFile(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
	for _, content := range []string{
		text, "\uFEFF" + text, strings.ReplaceAll(text, "\n", ""),
		"\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00",
	} {
		if got, err := read(content); err != nil || got.Threshold != 0.5 {
			t.Errorf("%q: threshold %v, error %v", content, got.Threshold, err)
		}
	}
	if _, err := read("{\r\n  threshold: 0.5\r\n}"); err == nil || !strings.HasPrefix(err.Error(), path+": not valid JSON: line 2") {
		t.Errorf("a syntax error: %v", err)
	}
}

func TestModelThresholdWins(t *testing.T) {
	for model, want := range map[string]float64{"gpt-4.1": 0.6, "openai/gpt-4.1": 0.6, "gpt-4.1-mini": 0.5, "": 0.5} {
		if got := custom().ThresholdFor(model); got != want {
			t.Errorf("ThresholdFor(%q) = %v, want %v", model, got, want)
		}
	}
}

func TestDocsGiveEverySettingWithItsDefault(t *testing.T) {
	page, err := os.ReadFile("../docs/reference.md")
	if err != nil {
		t.Fatal(err)
	}
	for name := range setters {
		_, row, found := strings.Cut(string(page), "| `"+name+"` |")
		if !found {
			t.Errorf("docs/reference.md lacks %s", name)
		}
		cell, _, _ := strings.Cut(row, "|")
		if literal := strings.Trim(cell, " `"); literal != "" {
			checkWith(t, Default(), `{"`+name+`": `+literal+`}`, Default())
		}
	}
}

// Whatever is accepted survives being written out and read again; whatever is not changes nothing.
func FuzzWith(f *testing.F) {
	f.Add(everySetting)
	f.Add("// c\n{\"condenser.modelThresholds.a.b\": 1e-9, \"summarizer\": null,}")
	f.Fuzz(func(t *testing.T, input string) {
		got, err := Default().With([]byte(input))
		if err != nil && !cmp.Equal(got, Default()) {
			t.Fatalf("failed with %v, yet changed the settings", err)
		}
		written, err := json.Marshal(got)
		if err != nil {
			t.Fatal(err)
		}
		checkWith(t, Default(), string(written), got)
	})
}
