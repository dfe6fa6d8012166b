// Package experiments holds the autoCondenseContext flag and the settings that go with it.
//
// Settings are values: With and WithFile return a changed copy and never write to the original's map or
// prices, so a Settings may be shared between goroutines. An error names the setting and the remedy, and
// never repeats what may be a key. [Sources] joins the files in the data folder with a process's [Origin]. It writes only editors.json.
//
// Sources.mu guards that type's copies of the files and its results. A lock file, taken before it, keeps two processes from writing editors.json at once.
package experiments

// The providers that can write a narrative.
const (
	ProviderAuto      = "auto"    // the gateway's upstream, else the host's model, else the builtin
	ProviderBuiltin   = "builtin" // never calls a model
	ProviderEditor    = "editor"
	ProviderOpenAI    = "openai"
	ProviderAnthropic = "anthropic"
)

// Settings say when and how a context is condensed. Thresholds and Target are shares of the window.
type Settings struct {
	AutoCondenseContext bool               `json:"autoCondenseContext"`
	Threshold           float64            `json:"threshold"`
	ModelThresholds     map[string]float64 `json:"modelThresholds,omitempty"`
	ModelWindows        map[string]int     `json:"modelWindows,omitempty"`
	ThresholdTokens     int                `json:"thresholdTokens,omitempty"`
	Economy             bool               `json:"economy"`
	CacheSeconds        int                `json:"cacheSeconds,omitempty"`
	WarningThreshold    float64            `json:"warningThreshold"`
	Target              float64            `json:"target"`
	PreserveRecent      int                `json:"preserveRecent"`
	CompressTools       bool               `json:"compressTools"`
	NotifyUser          bool               `json:"notifyUser"`
	AutoRecall          bool               `json:"autoRecall"`
	ProjectMemory       bool               `json:"projectMemory"`
	KeepDays            int                `json:"keepDays,omitempty"`
	Summarizer          Summarizer         `json:"summarizer"`
}

// Summarizer says who writes the narrative.
type Summarizer struct {
	Provider string `json:"provider"`
	BaseURL  string `json:"baseUrl,omitempty"`
	Model    string `json:"model,omitempty"`
	// APIKeyEnv names the environment variable that holds the key.
	APIKeyEnv string `json:"apiKeyEnv,omitempty"`
	Prompt    string `json:"prompt,omitempty"`
	// ContextWindow is the summary model's window, or 0 when the user gave none.
	ContextWindow int `json:"contextWindow,omitempty"`
	// InputPrice and OutputPrice are dollars per million tokens, or nil when the user gave none.
	InputPrice  *float64 `json:"inputPrice,omitempty"`
	OutputPrice *float64 `json:"outputPrice,omitempty"`
	// TimeoutSeconds is how long a summary job may go without a usable reply.
	TimeoutSeconds float64 `json:"timeoutSeconds"`
	// WaitSeconds bounds how long a request waits for a summary.
	WaitSeconds float64 `json:"waitSeconds"`
}

// Default returns the settings of a user who has set nothing.
func Default() Settings {
	return Settings{
		Threshold:        0.8,
		WarningThreshold: 0.7,
		Target:           0.2,
		PreserveRecent:   20,
		CompressTools:    true,
		NotifyUser:       true,
		Summarizer:       Summarizer{Provider: ProviderAuto, TimeoutSeconds: 180, WaitSeconds: 3},
	}
}
