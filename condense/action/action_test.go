package action

import (
	"fmt"
	"testing"

	"condenser/internal/agent"
	"condenser/internal/chat"
)

func call(tool, args string) chat.Part {
	message := chat.Message{Role: chat.Assistant, Parts: []chat.Part{{Kind: chat.Call, Tool: tool, Args: args}}}
	message.Blocks = message.Parts
	agent.Attribute(&message)
	return message.Parts[0]
}

func TestFilesAreFoundInAnyAgentsCalls(t *testing.T) {
	for _, c := range []struct{ tool, args, want string }{
		{"Read", `{"file_path":"/a/b.go"}`, "[/a/b.go] []"},
		{"edit", `{"path":"b.go","edits":[{"oldText":"a","newText":"b"}]}`, "[] [b.go]"},
		{"apply_patch", `{"input":"*** Begin Patch\n*** Update File: a b.go\n+x\n*** Add File: C:\\new\\c.go\n+y"}`, `[] [a b.go C:\new\c.go]`},
		{"shell", `{"command":["bash","-lc","nl -ba a.go | sed -n '1,9p'"]}`, "[a.go] []"},
		{"exec_command", `{"cmd":"sed -i '/import x/a from a.b' c.py && \\\n make 2>&1 >/dev/null"}`, "[] [c.py]"},
		{"bash", `{"command":"cat <<'EOF' > fix.py\ncat other.py > lost.py\nEOF"}`, "[] [fix.py]"},
		{"bash", `{"command":"cat > a.py <<EOF\nx\nEOF\ncd \"$tmp\" && echo x > b.py; cat ../c.py /d.py"}`, "[/d.py] [a.py]"},
		{"apply_patch", `{"patch":"--- a/x.go\n+++ b/x.go\n@@ -1 +1 @@\n-a\n+b"}`, "[] [x.go]"},
		{"read_file", `{"args":"<file><path>a.ts</path></file><file><path>b.ts</path></file>"}`, "[a.ts b.ts] []"},
		{"replace_in_file", `{"path":"a.ts","diff":"x"}`, "[] [a.ts]"},
		{"str_replace_editor", `{"command":"view","path":"a.py"}`, "[a.py] []"},
		{"str_replace_editor", `{"command":"create","path":"a.py","file_text":"x"}`, "[] [a.py]"},
		{"mcp__fs__save", `{"filePath":"a.md","content":"x"}`, "[] [a.md]"},
		{"Grep", `{"pattern":"x","path":"a.go"}`, "[] []"},
	} {
		action := Of(call(c.tool, c.args))
		var changed []string
		for _, change := range action.Changes {
			changed = append(changed, change.Path)
		}
		if got := fmt.Sprint(action.Reads, changed); got != c.want {
			t.Errorf("%s %s: got %s, want %s", c.tool, c.args, got, c.want)
		}
	}
}
