package main

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/toise/toise/distribution/internal/harness"
	"github.com/toise/toise/distribution/internal/shop"
)

// So few nodes share the churn that each hosts tens of thousands of pods in turn.
var busyShape = shop.Shape{Services: 20, Pods: 4 * podsPerNode, Nodes: 4, Zones: 2, Layers: 4}

// changesPerEviction is about what one pod and its container make, with their relations, by coming and going.
const changesPerEviction = 12

// loadedHistory is a server that holds a small shop with a long past.
type loadedHistory struct {
	server   *harness.Server
	began    time.Time
	lasted   time.Duration
	changes  int
	liveHeap float64
	disk     float64
}

// history measures reads of the past, and what keeping it costs.
func (b *bench) history(ctx context.Context) error {
	blueprint := shop.Generate(b.seed, busyShape)
	short, err := b.loadHistory(ctx, blueprint, b.changes/10)
	if err != nil {
		return err
	}
	long, err := b.loadHistory(ctx, blueprint, b.changes)
	if err != nil {
		return err
	}
	b.table.section("History: %d changes; the short one has %d", long.changes, short.changes)

	node := func(rng *rand.Rand) string { return "k8s.node:" + shop.NodeName(rng.IntN(blueprint.Nodes)) }
	onNode := func(rng *rand.Rand) harness.Args { return harness.Args{"entity_id": node(rng)} }
	for _, q := range []query{
		{name: "get_entity", tool: "get_entity", args: onNode},
		{name: "get_neighbors of a busy node", tool: "get_neighbors", args: onNode},
		{name: "impact_of a busy node", tool: "impact_of", args: onNode},
		{name: "find_entities by type", tool: "find_entities", args: always(harness.Args{"type": "k8s.pod"})},
		{name: "find_path", tool: "find_path", args: func(rng *rand.Rand) harness.Args {
			return harness.Args{"from_id": "k8s.deployment:" + blueprint.Services[rng.IntN(len(blueprint.Services))].Name, "to_id": node(rng)}
		}},
		{name: "describe_schema", tool: "describe_schema", args: always(harness.Args{})},
	} {
		took, err := b.timeCalls(ctx, long.inThePast(q), q.on(long.server), short.inThePast(q))
		if err != nil {
			return err
		}
		b.table.row(q.name+", as_of / live", ratio(took[0], took[1]), atMost(3), "%s, live %s", took[0], took[1])
		b.table.row(q.name+", as_of / short history", ratio(took[0], took[2]), atMost(1.5), "%s on the short history", took[2])
	}

	b.table.row("Bytes of disk for a change", long.disk/float64(long.changes), atMost(150), "%.1f MiB", long.disk/(1<<20))
	b.table.row("Live heap / short history", long.liveHeap/short.liveHeap, atMost(1.2),
		"%.0f MiB, and %.0f MiB on the short history", long.liveHeap/(1<<20), short.liveHeap/(1<<20))
	return nil
}

func (b *bench) loadHistory(ctx context.Context, blueprint shop.Blueprint, changes int) (h *loadedHistory, err error) {
	h = &loadedHistory{lasted: time.Duration(changes/changesPerEviction) * time.Second}
	h.began = time.Now().Add(-h.lasted)
	if h.server, err = b.start(ctx, b.cgoBinary); err != nil {
		return nil, err
	}
	s := shop.New(blueprint, shop.Options{Seed: b.seed, Start: h.began})
	s.Begin(shop.Routine{Evictions: time.Second, Deploys: 10 * time.Minute})
	for left := h.lasted; left > 0; left -= time.Minute {
		if err := h.server.Send(ctx, s.Advance(min(left, time.Minute))...); err != nil {
			return nil, err
		}
	}
	if h.liveHeap, err = liveHeap(ctx, h.server); err != nil {
		return nil, err
	}
	h.server.Binary = b.binary
	if h.disk, err = diskAtRest(ctx, h.server); err != nil {
		return nil, err
	}
	// An hour at a time, because a call has a budget.
	for from := h.began; from.Before(s.Now()); from = from.Add(time.Hour) {
		window := harness.Args{"from": from, "to": from.Add(min(time.Hour-1, s.Now().Sub(from))), "limit": 1}
		timeline, err := harness.Call[harness.Timeline](ctx, h.server, "recent_changes", window)
		if err != nil {
			return nil, err
		}
		h.changes += timeline.Total
	}
	return h, nil
}

// inThePast asks q at a new random moment of the history each time.
func (h *loadedHistory) inThePast(q query) side {
	return side{h.server, func(rng *rand.Rand) harness.Message {
		return harness.ToolCall(q.tool, q.args(rng).With("as_of", h.began.Add(time.Duration(rng.Int64N(int64(h.lasted))))))
	}}
}
