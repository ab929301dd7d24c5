package replay

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/toise/toise/distribution/internal/otlp"
)

const capture = `{"resourceSpans":[{"scopeSpans":[{"spans":[{"name":"resourceLogs"},{"name":"café"}]}]}]}
{"resourceLogs":[{"scopeLogs":[{"logRecords":[{"body":{"stringValue":"resourceSpans"}}]}]}]}
{"resourceMetrics":[{"scopeMetrics":[{"metrics":[{"name":"up","gauge":{"dataPoints":[{"asInt":"1"}]}}]}]}]}
`

func write(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func compress(t *testing.T, content string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write([]byte(content))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return packed.String()
}

func TestHowAFileWasSavedDoesNotMatter(t *testing.T) {
	want, err := ReadAll(write(t, "clean.jsonl", capture))
	require.NoError(t, err)
	require.Len(t, want, 3)
	for i, signal := range []otlp.Signal{otlp.SignalTraces, otlp.SignalLogs, otlp.SignalMetrics} {
		assert.Equal(t, signal, want[i].Signal)
	}

	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(capture)
	require.NoError(t, err)
	for name, content := range map[string]string{
		"bom.jsonl":      "\ufeff" + capture,
		"utf16.jsonl":    wide,
		"crlf.jsonl":     strings.ReplaceAll(capture, "\n", "\r\n"),
		"blank.jsonl":    "\n" + strings.ReplaceAll(capture, "\n", "\n \t\n{}\n"),
		"unended.jsonl":  strings.TrimSpace(capture),
		"packed.json.gz": compress(t, "\ufeff"+capture),
	} {
		got, err := ReadAll(write(t, name, content))
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestABadLineSpoilsOnlyItself(t *testing.T) {
	for line, says := range map[string]string{
		`{"resourceSpans": [`:  "not a JSON object",
		`[1]`:                  "not a JSON object",
		`{"level": "info"}`:    "not an OTLP request",
		`{"resourceSpans": 7}`: "not valid OTLP/JSON",
	} {
		file, err := Open(write(t, "capture.jsonl", "\n"+line+"\n"+capture))
		require.NoError(t, err)
		lines := slices.Collect(file.Lines())
		require.NoError(t, file.Close())
		require.Len(t, lines, 4)
		assert.Equal(t, 2, lines[0].Number)
		assert.ErrorContains(t, lines[0].Err, says)
		assert.NoError(t, lines[1].Err)
	}
}

func TestDamagedGzipIsReported(t *testing.T) {
	packed := compress(t, capture)
	_, err := ReadAll(write(t, "cut.gz", packed[:len(packed)-4]))
	assert.ErrorContains(t, err, "cut.gz:4: cannot read on")
	_, err = ReadAll(write(t, "plain.gz", capture))
	assert.ErrorContains(t, err, "plain.gz: gzip: invalid header")
}
