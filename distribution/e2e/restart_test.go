package e2e

import (
	"encoding/json"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toise/toise/distribution/internal/harness"
)

// startWithApplication returns a server that knows the application, and a check that a server gives the answers that it gave.
func startWithApplication(t *testing.T) (server *harness.Server, assertSameAnswers func(*harness.Server)) {
	server, before := startServer(t), time.Now()
	runApplication(t, server)
	annotateOrders(connect(t, server))
	questions := readQuestions(before, time.Now())
	want := askAll(connect(t, server), questions)
	return server, func(other *harness.Server) {
		t.Helper()
		for tool, got := range askAll(connect(t, other), questions) {
			assert.Equal(t, want[tool], got, tool)
		}
	}
}

func askAll(c client, questions map[string]question) map[string]string {
	answers := map[string]string{}
	for tool, q := range questions {
		fields := call[map[string]json.RawMessage](c, tool, q.arguments)
		delete(fields, "graph") // it tells of the restart
		text, err := json.MarshalIndent(fields, "", " ")
		require.NoError(c.t, err)
		answers[tool] = string(text)
	}
	return answers
}

func TestAnswersAreTheSameAfterKill(t *testing.T) {
	t.Parallel()
	server, assertSameAnswers := startWithApplication(t)
	server.Kill()
	assertSameAnswers(start(t, server))
}

func TestAnswersAreTheSameFromABackup(t *testing.T) {
	t.Parallel()
	server, assertSameAnswers := startWithApplication(t)
	backUpAndRestore := func() *harness.Server {
		file, restored := filepath.Join(t.TempDir(), "toise.zip"), newServer(t)
		output, err := runServerCommand(t, "backup", "--data-dir", server.DataDir, file)
		require.NoError(t, err, output)
		output, err = runServerCommand(t, "restore", "--data-dir", restored.DataDir, file)
		require.NoError(t, err, output)
		output, err = runServerCommand(t, "restore", "--data-dir", restored.DataDir, file)
		require.EqualError(t, err, "exit status 1", "a second restore would overwrite the first: %s", output)
		return start(t, restored)
	}

	assertSameAnswers(backUpAndRestore())
	server.Kill() // which leaves its socket behind
	assertSameAnswers(backUpAndRestore())
	assertSameAnswers(start(t, server))
}

func TestABackupOfAMistypedPathFails(t *testing.T) {
	t.Parallel()
	mistyped, file := filepath.Join(t.TempDir(), "toise-dta"), filepath.Join(t.TempDir(), "toise.zip")
	output, err := runServerCommand(t, "backup", "--data-dir", mistyped, file)
	assert.EqualError(t, err, "exit status 1")
	assert.Contains(t, output, mistyped)
	assert.NoDirExists(t, mistyped)
	assert.NoFileExists(t, file)
}
