package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/toise/toise/distribution/internal/harness"
	"github.com/toise/toise/distribution/internal/otlp"
	"github.com/toise/toise/distribution/internal/replay"
)

// warmUpRounds are enough for the exporter to learn each sender's rhythm.
const warmUpRounds = 3

var (
	metricsAndLogsTarget = atLeast(0.9)
	spansTarget          = atLeast(0.8)
)

// nopFlags make the built-in configuration throw everything away.
var nopFlags = []string{
	"--set", "exporters.nop={}",
	"--set", "service.pipelines.metrics.exporters=[nop]",
	"--set", "service.pipelines.traces.exporters=[nop]",
	"--set", "service.pipelines.logs.exporters=[nop]",
}

// stream is telemetry that says nothing new after its first round.
type stream struct {
	name  string
	goal  target
	round func() otlp.Batch
}

// steady sends each round of each stream to both server and nop, and prints the medians. It calls between before each round.
func (b *bench) steady(ctx context.Context, server *harness.Server, between func() error, streams ...stream) error {
	nop, err := b.start(ctx, b.binary, nopFlags...)
	if err != nil {
		return err
	}
	servers := [2]*harness.Server{server, nop}
	ratios, rates := make([][]float64, len(streams)), make([][]float64, len(streams))
	for round := range warmUpRounds + b.rounds {
		if round == warmUpRounds-1 {
			if err := matchCollections(ctx, nop, server); err != nil {
				return err
			}
		}
		if err := between(); err != nil {
			return err
		}
		for i, stream := range streams {
			batch := stream.round()
			var took [2]time.Duration
			for turn := range servers {
				which := (round + turn) % 2
				if took[which], err = timeSending(ctx, servers[which], slices.Values(batch)); err != nil {
					return err
				}
			}
			if round >= warmUpRounds {
				ratios[i] = append(ratios[i], ratio(took[1], took[0]))
				rates[i] = append(rates[i], float64(batch.Items())/took[0].Seconds())
			}
		}
	}
	for i, stream := range streams {
		b.table.row("Steady "+stream.name+" / nop", median(ratios[i]), stream.goal,
			"%.0f thousand a second; rounds from %.2f to %.2f", median(rates[i])/1000, slices.Min(ratios[i]), slices.Max(ratios[i]))
	}
	return nop.Stop()
}

// matchCollections restarts nop with as much room for garbage as server has.
// Left alone, nop's small heap is collected far more often, and holding a large graph would look like speed.
func matchCollections(ctx context.Context, nop, server *harness.Server) error {
	heaps, err := liveHeaps(ctx, server, nop)
	if err != nil {
		return err
	}
	nop.Env = append(nop.Env, fmt.Sprintf("GOGC=%.0f", 100*heaps[0]/heaps[1]))
	return restart(ctx, nop, nop.Binary)
}

// corpus measures steady ingest on captures of real telemetry, each sent again and again as it is.
func (b *bench) corpus(ctx context.Context) error {
	const requestsPerRound = 2000
	if os.Getenv("TOISE_TESTDATA") == "" {
		log.Print("skipped: set TOISE_TESTDATA to a directory whose corpus/ holds captures of real telemetry")
		return nil
	}
	paths, err := filepath.Glob(filepath.Join(os.Getenv("TOISE_TESTDATA"), "corpus", "*.jsonl.gz"))
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		return errors.New("TOISE_TESTDATA has no corpus/*.jsonl.gz")
	}
	bySignal := map[otlp.Signal]otlp.Batch{}
	for _, path := range paths {
		requests, err := replay.ReadAll(path)
		if err != nil {
			return err
		}
		for _, request := range requests {
			bySignal[request.Signal] = append(bySignal[request.Signal], request)
		}
	}
	repeated := func(signal otlp.Signal) func() otlp.Batch {
		batch := slices.Repeat(bySignal[signal], 1+requestsPerRound/max(1, len(bySignal[signal])))
		return func() otlp.Batch { return batch }
	}

	server, err := b.start(ctx, b.binary)
	if err != nil {
		return err
	}
	b.table.section("Corpus: %d captures", len(paths))
	return b.steady(ctx, server, func() error { return nil },
		stream{"metrics", metricsAndLogsTarget, repeated(otlp.SignalMetrics)},
		stream{"logs", metricsAndLogsTarget, repeated(otlp.SignalLogs)},
		stream{"spans", spansTarget, repeated(otlp.SignalTraces)})
}
