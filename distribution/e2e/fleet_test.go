package e2e

import (
	"bufio"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toise/toise/distribution/internal/harness"
)

func TestFleet(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	running := probeCommand(t, server, "--hosts", "60", "--interval", "60s", "--heartbeat", "6s")
	output, err := running.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, running.Start())
	line, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	assert.Contains(t, line, "315 entities")
	require.NoError(t, running.Process.Signal(os.Interrupt))
	require.NoError(t, running.Wait())

	c := connect(t, server)
	assert.Equal(t, map[string]int{
		"host": 60, "network.interface": 60, "network.address": 60, "network.route": 60, "service.listener": 60,
		"db": 8, "network.device": 6, "service.instance": 1,
	}, c.counts())

	neighbors := map[string]string{}
	for _, neighbor := range call[harness.Neighborhood](c, "get_neighbors", args{"entity_id": "host-0000"}).Neighbors {
		neighbors[neighbor.Name()] = neighbor.Direction + " " + neighbor.ViaRelation
	}
	assert.Equal(t, "outgoing has_interface", neighbors["eth0"])
	assert.Equal(t, "incoming monitors", neighbors["fleet-agent/agent-000"])

	since := time.Now()
	probe(t, server, "--once")
	assert.Empty(t, call[harness.Timeline](c, "recent_changes", args{"from": since, "to": time.Now()}).Changes, "a heartbeat changes nothing")
}
