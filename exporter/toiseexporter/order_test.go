package toiseexporter

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/toise/toise/extension/toiseextension/observe"
)

// derivedInputs returns the input of every derive command in the scenarios.
func derivedInputs(t *testing.T) (inputs []string) {
	paths, err := filepath.Glob("testdata/scenarios/*")
	require.NoError(t, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		for _, command := range regexp.MustCompile(`(?ms)^derive[^\n]*\n(.*?)^----`).FindAllSubmatch(text, -1) {
			inputs = append(inputs, string(command[1]))
		}
	}
	require.NotEmpty(t, inputs)
	return inputs
}

func TestGraphIgnoresOrderBatchingAndDuplicates(t *testing.T) {
	inputs := derivedInputs(t)
	rapid.Check(t, func(rt *rapid.T) {
		input := rapid.SampledFrom(inputs).Draw(rt, "input")
		orderly, jumbled := newWorld(t), newWorld(t)
		orderly.send(input)

		pieces := parseTelemetry(t, input, jumbled.Now()).pieces()
		for _, piece := range parseTelemetry(t, input, jumbled.Now()).pieces() {
			if rapid.Bool().Draw(rt, "duplicate") {
				pieces = append(pieces, piece)
			}
		}
		request := emptyTelemetry()
		for _, piece := range rapid.Permutation(pieces).Draw(rt, "order") {
			if piece.moveTo(request); rapid.Bool().Draw(rt, "flush") {
				require.NoError(rt, jumbled.consume(request))
				request = emptyTelemetry()
			}
		}
		require.NoError(rt, jumbled.consume(request))
		require.Equal(rt, orderly.Dump(), jumbled.Dump())
	})
}

// Two claims that share a source but not their content would replace each other in every round.
func TestSteadyInputIsOnlyRepeats(t *testing.T) {
	for _, input := range derivedInputs(t) {
		p, sink := startRecording(t)
		var round observe.Batch
		for range 3 {
			p.send(input)
			round, _ = sink.take()
			sink.elapsed += 10 * time.Second
		}
		assert.Empty(t, round.Observations, input)
	}
}

func TestOneCallerCannotFloodTheGraphWithEndpoints(t *testing.T) {
	const dialled = 3000
	var spans strings.Builder
	for i := range dialled {
		fmt.Fprintf(&spans, "client c%d server.address: site%[1]d.example\n", i)
	}
	w := newWorld(t)
	w.send("resource service.name: crawler\n" + spans.String())
	w.send("resource service.name: web\n client a server.address: api.example")

	assert.Less(t, len(w.all("network.endpoint")), dialled)
	assert.Contains(t, w.pairs("calls", "network.endpoint"), [2]string{"web", "api.example"})
	assert.True(t, slices.ContainsFunc(w.Notices(), func(n observe.Notice) bool { return strings.Contains(n.Kind, "endpoint") }))
}
