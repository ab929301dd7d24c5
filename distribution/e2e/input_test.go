package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toise/toise/distribution/internal/harness"
	"github.com/toise/toise/distribution/internal/otlp"
)

func hostEvent(name string) otlp.EntityEvent {
	return otlp.EntityEvent{Ref: otlp.Ref{Type: "host", ID: otlp.Attrs{"host.id", name}}}
}

func TestAMalformedRecordIsRefusedAlone(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	c := connect(t, server)
	blindSpots := func() string { return string(call[harness.Schema](c, "describe_schema", args{}).BlindSpots) }
	agent := otlp.Producer{Resource: otlp.Attrs{"service.instance.id", "agent"}, Interval: time.Hour}
	require.NoError(t, server.Send(t.Context(), agent.Report(time.Now(), hostEvent("first"))))
	assert.NotContains(t, blindSpots(), "entity_event")

	untyped := otlp.EntityEvent{Ref: otlp.Ref{ID: otlp.Attrs{"host.id", "untyped"}}}
	nameless := otlp.EntityEvent{Ref: otlp.Ref{Type: "rack"}}
	require.NoError(t, server.Send(t.Context(), agent.Report(time.Now(), hostEvent("before"), untyped, nameless, hostEvent("after"))))
	assert.Equal(t, map[string]int{"host": 3}, c.counts())
	assert.Contains(t, blindSpots(), "entity_event")
}

func TestAnUndecodableRequestIsRefusedForGood(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	response, err := http.Post("http://"+server.OTLPHTTP+"/v1/traces", "application/json", strings.NewReader(`{"resourceSpans": [`))
	require.NoError(t, err)
	defer response.Body.Close()
	assert.Equal(t, http.StatusBadRequest, response.StatusCode)

	probe(t, server, "--hosts", "1", "--once")
	assert.Len(t, connect(t, server).names("host"), 1)
}

func TestReplayNamesWhatItSkipsAndSendsTheRest(t *testing.T) {
	t.Parallel()
	logLine := func(service string) string {
		return fmt.Sprintf(`{"resourceLogs":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":%q}}]},`+
			`"scopeLogs":[{"logRecords":[{"body":{"stringValue":"hello"}}]}]}]}`, service)
	}
	path, missing := filepath.Join(t.TempDir(), "capture.jsonl"), filepath.Join(t.TempDir(), "missing.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(logLine("before")+"\n\n{cut short\n"+logLine("after")), 0o600))

	server := startServer(t)
	output, err := probeCommand(t, server, "replay", missing, path).CombinedOutput()
	assert.EqualError(t, err, "exit status 1")
	assert.Contains(t, string(output), missing+": no such file")
	assert.Contains(t, string(output), path+":3: not a JSON object")
	assert.Contains(t, string(output), "2 log records")
	assert.ElementsMatch(t, []string{"before", "after"}, connect(t, server).names("service"))
}

func TestTheProbeSaysWhenNobodyListens(t *testing.T) {
	t.Parallel()
	stopped := newServer(t)
	output, err := probeCommand(t, stopped, "--patience", "0s").CombinedOutput()
	assert.EqualError(t, err, "exit status 1")
	assert.Contains(t, string(output), "sending to "+stopped.GRPC)
}
