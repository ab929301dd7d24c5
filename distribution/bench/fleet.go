package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/toise/toise/distribution/internal/fleet"
	"github.com/toise/toise/distribution/internal/harness"
)

const (
	smallFleet = 10_000
	// The fleets are first reported this long ago, which leaves room for heartbeats.
	fleetAge            = 2 * time.Hour
	quietSamples        = 15
	heartbeatsPerSample = 6
)

// loadedFleet is a server that holds a fleet.
type loadedFleet struct {
	fleet.Fleet
	server   *harness.Server
	reported time.Time
	loadTime time.Duration
}

// fleet measures loading, the live tools, starting, memory and the cost of quiet.
func (b *bench) fleet(ctx context.Context) error {
	small, err := b.loadFleet(ctx, min(smallFleet, b.entities))
	if err != nil {
		return err
	}
	large, err := b.loadFleet(ctx, b.entities)
	if err != nil {
		return err
	}
	b.table.section("Fleet: %d entities; the small one has %d", large.Entities(), small.Entities())
	b.table.row("New entities a second, durable", float64(large.Entities())/large.loadTime.Seconds(), atLeast(80_000),
		"loaded in %s", large.loadTime.Round(time.Millisecond))

	onSmall := small.queries()
	for i, q := range large.queries() {
		took, err := b.timeCalls(ctx, q.on(large.server), ping(large.server), onSmall[i].on(small.server))
		if err != nil {
			return err
		}
		b.table.row(q.name+" / ping", ratio(took[0], took[1]), q.goal, "%s, ping %s", took[0], took[1])
		if q.goal != (target{}) {
			b.table.row(q.name+" / small fleet", ratio(took[0], took[2]), atMost(2), "%s on the small fleet", took[2])
		}
	}
	if err := b.measureStart(ctx, large); err != nil {
		return err
	}
	if err := b.measureEntityMemory(ctx, large); err != nil {
		return err
	}
	return b.measureQuiet(ctx, small)
}

func (b *bench) loadFleet(ctx context.Context, entities int) (f *loadedFleet, err error) {
	f = &loadedFleet{
		Fleet:    fleet.Fleet{Hosts: fleet.HostsFor(entities), Seed: b.seed, Interval: time.Hour},
		reported: time.Now().Add(-fleetAge),
	}
	requests := slices.Collect(f.Report(f.reported))
	if f.server, err = b.start(ctx, b.binary); err != nil {
		return nil, err
	}
	if f.loadTime, err = timeSending(ctx, f.server, slices.Values(requests)); err != nil {
		return nil, err
	}
	return f, f.checkWhole(ctx)
}

func (f *loadedFleet) checkWhole(ctx context.Context) error {
	schema, err := harness.Call[harness.Schema](ctx, f.server, "describe_schema", harness.Args{})
	if err == nil && schema.TotalEntities != f.Entities() {
		err = fmt.Errorf("the graph has %d entities of the fleet's %d", schema.TotalEntities, f.Entities())
	}
	return err
}

func (f *loadedFleet) queries() []query {
	anchored := atMost(10)
	onHost := func(args harness.Args) func(*rand.Rand) harness.Args {
		return func(rng *rand.Rand) harness.Args { return args.With("entity_id", fleet.HostName(rng.IntN(f.Hosts))) }
	}
	return []query{
		{"describe_schema", "describe_schema", anchored, always(harness.Args{})},
		{"describe_type", "describe_type", anchored, always(harness.Args{"type": "host"})},
		{"find_entities by type", "find_entities", anchored, always(harness.Args{"type": "host"})},
		{"find_entities by attribute", "find_entities", anchored, func(rng *rand.Rand) harness.Args {
			return harness.Args{"match": map[string]string{"host.name": fleet.HostName(rng.IntN(f.Hosts))}}
		}},
		{"get_entity", "get_entity", anchored, onHost(harness.Args{})},
		{"get_neighbors", "get_neighbors", anchored, onHost(harness.Args{})},
		{"find_path within a rack", "find_path", anchored, func(rng *rand.Rand) harness.Args {
			first := rng.IntN(f.Hosts/2) * 2
			return harness.Args{"from_id": fleet.HostName(first), "to_id": fleet.HostName(first + 1)}
		}},
		{"impact_of", "impact_of", anchored, onHost(harness.Args{})},
		{"entity_history", "entity_history", anchored, onHost(harness.Args{})},
		{"telemetry_keys", "telemetry_keys", anchored, onHost(harness.Args{})},
		{"recent_changes, a quiet hour", "recent_changes", anchored, always(harness.Args{})},
		{"graph_diff, a quiet hour", "graph_diff", anchored, always(harness.Args{"window": "1h"})},
		{"recent_changes, the whole load", "recent_changes", target{}, always(harness.Args{"window": "1d"})},
		{"find_entities by substring", "find_entities", target{}, always(harness.Args{"query": "st-001"})},
		{"find_entities, grouped", "find_entities", target{}, always(harness.Args{"type": "host", "group_by": "os.version"})},
		{"annotate_entity, durable", "annotate_entity", target{}, func(rng *rand.Rand) harness.Args {
			return onHost(harness.Args{"annotations": map[string]string{"ticket": fmt.Sprint(rng.Int())}})(rng)
		}},
	}
}

func (b *bench) measureStart(ctx context.Context, f *loadedFleet) error {
	if err := f.server.Stop(); err != nil {
		return err
	}
	began := time.Now()
	if err := f.server.Start(ctx); err != nil {
		return err
	}
	if err := f.checkWhole(ctx); err != nil {
		return err
	}
	took := time.Since(began)
	b.table.row("Start / load", ratio(took, f.loadTime), atMost(0.2), "answering after %s", took.Round(time.Millisecond))
	return nil
}

func (b *bench) measureEntityMemory(ctx context.Context, f *loadedFleet) error {
	empty, err := b.start(ctx, b.cgoBinary)
	if err != nil {
		return err
	}
	if err := restart(ctx, f.server, b.cgoBinary); err != nil {
		return err
	}
	heaps, err := liveHeaps(ctx, f.server, empty)
	if err != nil {
		return err
	}
	b.table.row("Bytes of live heap for an entity", (heaps[0]-heaps[1])/float64(f.Entities()), atMost(350),
		"%.0f MiB, and %.0f MiB when empty", heaps[0]/(1<<20), heaps[1]/(1<<20))
	return nil
}

// measureQuiet compares the disk in the first and the last third of a run of heartbeats.
// The size rises and falls with compactions, so each third counts at its smallest.
func (b *bench) measureQuiet(ctx context.Context, f *loadedFleet) (err error) {
	sizes := make([]float64, quietSamples)
	for i := range sizes {
		for range heartbeatsPerSample {
			f.reported = f.reported.Add(time.Minute)
			if _, err := timeSending(ctx, f.server, f.Report(f.reported)); err != nil {
				return err
			}
		}
		if sizes[i], err = diskAtRest(ctx, f.server); err != nil {
			return err
		}
	}
	early, late := slices.Min(sizes[:quietSamples/3]), slices.Min(sizes[2*quietSamples/3:])
	b.table.row("Disk while nothing changes, late / early", late/early, atMost(1.05),
		"%.0f KiB, then %.0f KiB, on the small fleet", early/1024, late/1024)
	return nil
}
