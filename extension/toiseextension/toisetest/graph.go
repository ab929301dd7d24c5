// Package toisetest gives tests a real graph in memory, on a clock that they move themselves.
package toisetest

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.uber.org/zap"

	"github.com/toise/toise/extension/toiseextension/internal/engine"
	"github.com/toise/toise/extension/toiseextension/internal/graphdb"
	"github.com/toise/toise/extension/toiseextension/internal/store"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// Start is the time on a new Graph's clock.
var Start = time.Date(2027, time.January, 1, 12, 0, 0, 0, time.UTC)

// Graph is an observe.Sink and a Collector extension. What it shows is the default graph.
type Graph struct {
	component.StartFunc
	component.ShutdownFunc

	t       testing.TB
	options graphdb.Options
	set     *graphdb.Set
	now     atomic.Int64
}

// New returns an empty graph that is closed when the test ends.
func New(t testing.TB, adjust ...func(*graphdb.Options)) *Graph {
	g := &Graph{t: t}
	g.now.Store(Start.UnixNano())
	g.options = graphdb.Options{
		DataDir: "data", FS: store.MemoryFS(), Now: g.Now, Logger: zap.NewNop(), Settings: engine.DefaultSettings(),
		OnFault: func(err error) { t.Error(err) },
	}
	for _, change := range adjust {
		change(&g.options)
	}
	g.open()
	t.Cleanup(func() { require.NoError(t, g.set.Close()) })
	return g
}

func (g *Graph) open() {
	var err error
	g.set, err = graphdb.Open(g.options)
	require.NoError(g.t, err)
}

// Restart closes the graph and opens it again.
func (g *Graph) Restart() {
	require.NoError(g.t, g.set.Close())
	g.open()
}

// Set returns the graphs, for the extension's own tests.
func (g *Graph) Set() *graphdb.Set { return g.set }

// Define implements observe.Sink.
func (g *Graph) Define(ctx context.Context, graph string, vocabulary *observe.Vocabulary) error {
	return g.set.Define(ctx, graph, vocabulary)
}

// Send implements observe.Sink.
func (g *Graph) Send(ctx context.Context, graph string, batch *observe.Batch) (observe.Receipt, error) {
	return g.set.Send(ctx, graph, batch)
}

// Now returns the time on the graph's clock.
func (g *Graph) Now() time.Time { return time.Unix(0, g.now.Load()).UTC() }

// Advance lets time pass while the graph goes on hearing from others, so that what is not reported ages.
func (g *Graph) Advance(d time.Duration) {
	for passed := time.Duration(0); passed < d; {
		step := min(d-passed, max(time.Second, passed/4), 4*time.Minute) // never long enough to be a gap
		passed += step
		g.now.Add(int64(step))
		_, err := g.Send(context.Background(), observe.DefaultGraph, &observe.Batch{Repeats: []observe.Repeat{{Time: observe.TimeOf(g.Now())}}})
		require.NoError(g.t, err)
	}
	require.NoError(g.t, g.set.Sweep(context.Background()))
}

// Outage lets time pass in which the graph hears nothing.
func (g *Graph) Outage(d time.Duration) {
	g.now.Add(int64(d))
	require.NoError(g.t, g.set.Sweep(context.Background()))
}
