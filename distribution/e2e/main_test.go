// Package e2e tests the built binaries from outside, as their users meet them.
package e2e

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toise/toise/distribution/internal/harness"
)

type args = harness.Args

var serverBinary, probeBinary string

func TestMain(m *testing.M) {
	if err := withBinaries(func() { m.Run() }); err != nil {
		log.Fatal(err)
	}
}

func withBinaries(run func()) error {
	dir, err := os.MkdirTemp("", "toise-e2e")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if serverBinary, err = harness.Build(context.Background(), dir, "toise-server"); err != nil {
		return err
	}
	if probeBinary, err = harness.Build(context.Background(), dir, "toise-probe"); err != nil {
		return err
	}
	run()
	return nil
}

// newServer returns a server that has not started. If it is running when the test ends, it must stop cleanly.
func newServer(t *testing.T, flags ...string) *harness.Server {
	t.Helper()
	server, err := harness.NewServer(serverBinary, t.TempDir())
	require.NoError(t, err)
	server.Args, server.Env = flags, []string{"GORACE=atexit_sleep_ms=0"}
	t.Cleanup(func() {
		assert.NoError(t, server.Stop())
		assert.NotContains(t, server.Log(), "DATA RACE")
	})
	return server
}

func start(t *testing.T, server *harness.Server) *harness.Server {
	t.Helper()
	require.NoError(t, server.Start(context.WithoutCancel(t.Context())))
	return server
}

func startServer(t *testing.T, flags ...string) *harness.Server {
	t.Helper()
	return start(t, newServer(t, flags...))
}

func probeCommand(t *testing.T, server *harness.Server, arguments ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), probeBinary, append(arguments, "--endpoint", server.GRPC)...)
}

// probe runs toise-probe to a successful end, and returns what it printed.
func probe(t *testing.T, server *harness.Server, arguments ...string) string {
	t.Helper()
	output, err := probeCommand(t, server, arguments...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

// client is a session of the official MCP client, which shares no code with the server.
type client struct {
	*mcp.ClientSession
	t *testing.T
}

func connect(t *testing.T, server *harness.Server) client {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "toise-e2e", Version: "1"}, nil).
		Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: server.URL("/mcp")}, nil)
	require.NoError(t, err)
	t.Cleanup(func() { session.Close() })
	return client{session, t}
}

func (c client) callTool(tool string, arguments args) (result *mcp.CallToolResult, text string) {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	require.NoError(c.t, err)
	require.Len(c.t, result.Content, 1)
	require.IsType(c.t, &mcp.TextContent{}, result.Content[0])
	return result, result.Content[0].(*mcp.TextContent).Text
}

// answer returns the JSON of a call that succeeds, having checked that it is the same as text and as structured content.
func (c client) answer(tool string, arguments args) string {
	c.t.Helper()
	result, text := c.callTool(tool, arguments)
	require.False(c.t, result.IsError, "%s %v: %s", tool, arguments, text)
	structured, err := json.Marshal(result.StructuredContent)
	require.NoError(c.t, err)
	require.JSONEq(c.t, string(structured), text)
	return text
}

// refusal returns the message of a call that fails.
func (c client) refusal(tool string, arguments args) string {
	c.t.Helper()
	result, text := c.callTool(tool, arguments)
	require.True(c.t, result.IsError, "%s %v: %s", tool, arguments, text)
	return text
}

func call[T any](c client, tool string, arguments args) (result T) {
	c.t.Helper()
	require.NoError(c.t, json.Unmarshal([]byte(c.answer(tool, arguments)), &result))
	return result
}

func (c client) counts() map[string]int {
	c.t.Helper()
	counts := map[string]int{}
	for _, count := range call[harness.Schema](c, "describe_schema", args{}).EntityTypes {
		counts[count.Type] = count.Count
	}
	return counts
}

// names returns the names of the entities of a type, up to 200.
func (c client) names(entityType string) (names []string) {
	c.t.Helper()
	for _, entity := range call[harness.Found](c, "find_entities", args{"type": entityType, "limit": 200, "verbosity": "compact"}).Entities {
		names = append(names, entity.Name())
	}
	return names
}

// effects returns, by name, what the failure of an entity does to the services that it reaches.
func (c client) effects(entity string) map[string]string {
	c.t.Helper()
	effects := map[string]string{}
	for arguments := (args{"entity_id": entity, "limit": 200}); ; {
		page := call[harness.Impact](c, "impact_of", arguments)
		for _, hit := range page.Impacted {
			if hit.Type == "service" {
				effects[hit.Name()] = hit.Effect
			}
		}
		if arguments["cursor"] = page.NextCursor; page.NextCursor == "" {
			return effects
		}
	}
}
