package mcp

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/toise/toise/extension/toiseextension/internal/ops"
)

// CompletePromptArgument implements server.PromptCompletionProvider.
func (a adapter) CompletePromptArgument(ctx context.Context, _ string, argument mcp.CompleteArgument, _ mcp.CompleteContext) (*mcp.Completion, error) {
	if argument.Name != entityArgument.Name {
		return &mcp.Completion{}, nil
	}
	return a.completeName(ctx, argument.Value)
}

// CompleteResourceArgument implements server.ResourceCompletionProvider.
func (a adapter) CompleteResourceArgument(ctx context.Context, uri string, argument mcp.CompleteArgument, _ mcp.CompleteContext) (*mcp.Completion, error) {
	if !strings.HasPrefix(uri, entityURI) {
		return &mcp.Completion{}, nil
	}
	return a.completeName(ctx, argument.Value)
}

func (a adapter) completeName(ctx context.Context, prefix string) (*mcp.Completion, error) {
	result, err := a.call(ctx, ops.CompleteName, mustMarshal(ops.CompleteNameInput{Prefix: prefix}))
	if err != nil {
		return nil, err
	}
	var out ops.CompleteNameOutput
	if err := json.Unmarshal(result, &out); err != nil {
		return nil, err
	}
	return &mcp.Completion{Values: out.Names, HasMore: out.Truncated}, nil
}
