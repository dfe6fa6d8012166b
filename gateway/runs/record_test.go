package runs

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func begin(t *testing.T, dataDir, folder string) *Recorder {
	t.Helper()
	recorder, err := Begin(dataDir, Record{Agent: "claude", Folder: folder})
	if err != nil {
		t.Fatal(err)
	}
	return recorder
}

func TestASubagentIsNotTheMainTask(t *testing.T) {
	dataDir := t.TempDir()
	recorder := begin(t, dataDir, t.TempDir())
	recorder.Turn("parent", false)
	recorder.Turn("child", true)
	record, err := Load(dataDir, recorder.Record().ID)
	if err != nil || record.Main != "parent" || !slices.Equal(record.Tasks, []string{"child", "parent"}) {
		t.Errorf("got %+v, %v", record, err)
	}
}

func TestLastInTakesTheLatestTurnInTheNearestFolder(t *testing.T) {
	dataDir, project, other := t.TempDir(), t.TempDir(), t.TempDir()
	inner := filepath.Join(project, "src")
	if err := os.Mkdir(inner, 0o700); err != nil {
		t.Fatal(err)
	}
	older, newer := begin(t, dataDir, project), begin(t, dataDir, project)
	newer.Turn("newer", false)
	older.Turn("older, but still at work", false)
	begin(t, dataDir, other).Turn("elsewhere", false)
	begin(t, dataDir, inner) // it never called a model

	if record, _ := LastIn(dataDir, inner); record.Main != "older, but still at work" {
		t.Errorf("got %+v", record)
	}
	if record, found := LastIn(dataDir, t.TempDir()); found {
		t.Errorf("got %+v for a folder with no run", record)
	}
}
