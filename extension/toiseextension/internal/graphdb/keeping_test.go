package graphdb_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/toise/toise/extension/toiseextension/internal/graph"
	"github.com/toise/toise/extension/toiseextension/internal/graphdb"
	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/internal/store"
	"github.com/toise/toise/extension/toiseextension/observe"
	"github.com/toise/toise/extension/toiseextension/toisetest"
)

func tell(t *testing.T, g *toisetest.Graph, claims string) {
	send(t, g, observe.Observation{Claims: parseClaims(t, claims)})
	g.Advance(time.Second)
}

func serialOf(g *toisetest.Graph, key string) (serial model.Serial) {
	g.Read(graph.At{}, func(view graph.View) { serial = view.Lookup(model.HashOf(parseKey(key).Type, parseKey(key).Attrs)) })
	return serial
}

func TestAnnotationsOutliveDeletionAndFollowSupersession(t *testing.T) {
	g := newGraph(t, func(o *graphdb.Options) { o.Retention = time.Hour })
	tell(t, g, "!a exists host{web}")
	db, _ := g.Set().Graph(observe.DefaultGraph)
	_, err := db.Annotate(t.Context(), serialOf(g, "host{web}"), observe.Pairs("owner", "sre"), "oncall")
	require.NoError(t, err)
	requireOwned := func(key string) {
		serial := serialOf(g, key)
		g.Read(graph.At{}, func(view graph.View) {
			require.NotNil(t, view.Entity(serial))
			require.Equal(t, "sre", view.Annotations(serial).Values.Text("owner"))
		})
	}

	tell(t, g, "!a withdraws host{web}")
	g.Advance(3 * time.Hour)
	require.NoError(t, g.Set().Prune(t.Context()))
	g.Restart()
	tell(t, g, "!a exists host{web}")
	requireOwned("host{web}")

	tell(t, g, "m lives host{id=7,name=web}")
	requireOwned("host{id=7}")
}

func TestNewIdentityRulesRekeyWhatIsHeld(t *testing.T) {
	g := newGraph(t)
	tell(t, g, "a exists switch{name=s,serial=1}\nb exists switch{name=s} rack=7\na exists host{web} >connected_to switch{name=s}")
	require.Len(t, g.Entities(), 3)

	changed := vocabulary(t)
	changed.Entities["switch"] = &observe.EntityType{Identity: []observe.Identifier{{Keys: []string{"serial"}}, {Keys: []string{"name"}}}}
	require.NoError(t, g.Define(t.Context(), observe.DefaultGraph, changed))
	g.Restart()
	require.Len(t, g.Relations(), 1)
	require.Contains(t, g.Dump(), "host:web\nswitch:s name=s rack=7\n")
}

func TestPruningGivesTheDiskBack(t *testing.T) {
	disk := store.MemoryFS()
	g := newGraph(t, func(o *graphdb.Options) { o.FS, o.Retention = disk, time.Hour })
	tables := func() (size int64) {
		g.Restart()
		names, err := disk.List("data/graphs/default")
		require.NoError(t, err)
		for _, name := range names {
			if info, err := disk.Stat("data/graphs/default/" + name); err == nil && strings.HasSuffix(name, ".sst") {
				size += info.Size()
			}
		}
		return size
	}
	tell(t, g, "!a exists host{web}")
	for i := range 1000 {
		tell(t, g, fmt.Sprintf("m lives pod{uid=%d} >runs_on host{web}", i))
	}
	g.Advance(20 * time.Minute)
	full := tables()

	g.Advance(2 * time.Hour)
	require.NoError(t, g.Set().Prune(t.Context()))
	require.Less(t, tables(), full/10)
	require.Equal(t, "host:web\n", g.Dump())
}

// TestDeletingCostsWhatIsDeleted counts allocations, which every visit to a relation or a claim makes.
func TestDeletingCostsWhatIsDeleted(t *testing.T) {
	allocations := func(pods int) uint64 {
		g := newGraph(t)
		batch := []observe.Observation{{Claims: parseClaims(t, "!a exists host{hub}")}}
		for i := range pods {
			batch = append(batch, observe.Observation{Claims: parseClaims(t, fmt.Sprintf("!a exists pod{uid=%d} >runs_on host{hub}", i))})
		}
		send(t, g, batch...)
		g.Restart() // so that nothing is being flushed meanwhile
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for i := range 50 {
			tell(t, g, fmt.Sprintf("!a withdraws pod{uid=%d}", i))
		}
		runtime.ReadMemStats(&after)
		require.Len(t, g.Relations(), pods-50)
		return after.Mallocs - before.Mallocs
	}
	require.Less(t, allocations(5000), 2*allocations(50))
}
