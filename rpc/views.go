package rpc

import (
	"context"

	"condenser/session/readable"
	"condenser/session/report"
)

// This file has the methods that only read a task, as it is after all earlier calls.

func history(_ context.Context, task report.Task, _ taskParams) (any, error) {
	messages, err := task.Originals()
	return withMessages(struct{}{}, messages, err)
}

func branches(ctx context.Context, task report.Task, _ taskParams) (any, error) {
	all, err := task.Branches(ctx)
	return map[string]any{"branches": all}, err
}

type outlineParams struct {
	taskParams
	Branch   string `json:"branch"`
	Readable bool   `json:"readable"`
}

func outline(ctx context.Context, task report.Task, p outlineParams) (any, error) {
	if p.Readable {
		return task.ReadableOutline(ctx, p.Branch)
	}
	return task.Outline(ctx, p.Branch)
}

type rowParams struct {
	taskParams
	readable.RowRef
}

func row(ctx context.Context, task report.Task, p rowParams) (any, error) {
	nodes, err := readable.Open(ctx, task.Snapshot, p.RowRef)
	return map[string]any{"nodes": append([]readable.Node{}, nodes...)}, err
}

func sections(_ context.Context, task report.Task, p handleParams) (any, error) {
	all, err := readable.Sections(task.Snapshot, p.Handle)
	return map[string]any{"sections": append([]readable.Section{}, all...)}, err
}

type exportParams struct {
	taskParams
	As string `json:"as"`
}

func export(ctx context.Context, task report.Task, p exportParams) (any, error) {
	text, err := task.Export(ctx, p.As)
	return map[string]string{"text": text}, err
}

type sentParams struct {
	handleParams
	As string `json:"as"`
}

func sent(_ context.Context, task report.Task, p sentParams) (any, error) {
	return task.Sent(p.As, p.Handle)
}

func cuts(_ context.Context, task report.Task, _ taskParams) (any, error) {
	return map[string]any{"cuts": task.Cuts()}, nil
}
