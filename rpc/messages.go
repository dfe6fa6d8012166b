package rpc

import (
	"encoding/json"

	"go.lsp.dev/jsonrpc2"
)

// withMessages adds stored messages to an object byte for byte, which an encoder would not do.
func withMessages(object any, messages []json.RawMessage, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	fields, err := codec{}.Marshal(object)
	size := len(fields) + len(messages) + len(`"messages":[],`)
	for _, message := range messages {
		size += len(message)
	}
	out := append(make(jsonrpc2.RawMessage, 0, size), `{"messages":[`...)
	for i, message := range messages {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, message...)
	}
	if out = append(out, ']'); len(fields) > len("{}") {
		out = append(out, ',')
	}
	return append(out, fields[1:]...), err
}
