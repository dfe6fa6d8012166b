// Package mcp serves the recall tools to any agent over the Model Context Protocol.
//
// It uses stdin and stdout, and reaches tasks only through package tools. It has no state and no locks.
package mcp

import (
	"context"
	"encoding/base64"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"condenser/rpc/tools"
)

// Serve offers tools on stdio until stdin closes or ctx ends. It calls caller for every tool call, because the agent's task may change,
// and gives it the call's _meta.
func Serve(ctx context.Context, offered []tools.Tool, caller func(meta map[string]any) (tools.Agent, error), version string) error {
	call := func(ctx context.Context, params *sdk.CallToolParamsRaw) (tools.Result, error) {
		agent, err := caller(params.Meta)
		if err != nil {
			return tools.Result{}, err
		}
		return agent.Call(ctx, params.Name, params.Arguments)
	}
	handle := func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		result, err := call(ctx, request.Params)
		if err != nil {
			result.Text = err.Error()
		}
		content := []sdk.Content{&sdk.TextContent{Text: result.Text}}
		for _, picture := range result.Pictures() {
			if data, err := base64.StdEncoding.DecodeString(picture.Data); err == nil {
				content = append(content, &sdk.ImageContent{Data: data, MIMEType: picture.MediaType})
			}
		}
		return &sdk.CallToolResult{Content: content, IsError: err != nil}, nil
	}

	readOnly := &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}
	server := sdk.NewServer(&sdk.Implementation{Name: "condenser", Title: "Condenser", Version: version}, nil)
	for _, tool := range offered {
		server.AddTool(&sdk.Tool{
			Name: tool.Name, Title: tool.Title, Description: tool.Description, InputSchema: tool.InputSchema, Annotations: readOnly,
		}, handle)
	}
	if err := server.Run(ctx, &sdk.StdioTransport{}); ctx.Err() == nil {
		return err
	}
	return nil
}
