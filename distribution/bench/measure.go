package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"go.opentelemetry.io/collector/pdata/plog"
	"golang.org/x/sync/errgroup"

	"github.com/toise/toise/distribution/internal/harness"
	"github.com/toise/toise/distribution/internal/otlp"
)

const (
	senders = 4
	// callBudget ends the timing of a slow call early.
	callBudget = 3 * time.Second
)

func median[T cmp.Ordered](samples []T) T {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

// timeSending returns how long several senders take to have all of the requests acknowledged.
func timeSending(ctx context.Context, server *harness.Server, requests iter.Seq[otlp.Request]) (time.Duration, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(senders)
	start := time.Now()
	for request := range requests {
		group.Go(func() error { return server.Send(ctx, request) })
	}
	err := group.Wait()
	return time.Since(start), err
}

// side is one of several things that are timed in turn. Each turn makes a new message, so that no one answer is measured.
type side struct {
	server  *harness.Server
	message func(*rand.Rand) harness.Message
}

func ping(server *harness.Server) side {
	return side{server, func(*rand.Rand) harness.Message { return harness.Ping }}
}

// timeCalls returns the median time of each side's calls, which take turns in random order.
func (b *bench) timeCalls(ctx context.Context, sides ...side) ([]time.Duration, error) {
	rng := rand.New(rand.NewPCG(b.seed, 0))
	samples := make([][]time.Duration, len(sides))
	for turn, began := 0, time.Now(); turn < b.calls && (turn < 3 || time.Since(began) < callBudget); turn++ {
		for _, i := range rng.Perm(len(sides)) {
			message := sides[i].message(rng)
			start := time.Now()
			reply, err := sides[i].server.Post(ctx, message)
			samples[i] = append(samples[i], time.Since(start))
			if err == nil {
				_, err = harness.Decode[struct{}](reply)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", message, err)
			}
		}
	}
	medians := make([]time.Duration, len(sides))
	for i := range medians {
		medians[i] = median(samples[i]).Round(time.Microsecond)
	}
	return medians, nil
}

// markedHeap finds, in the output of GODEBUG=gctrace=1, the MiB that each collection left.
var markedHeap = regexp.MustCompile(`->(\d+) MB, \d+ MB goal`)

// liveHeap returns the bytes of a server's live heap. It makes the server collect by sending it records that say nothing.
func liveHeap(ctx context.Context, server *harness.Server) (float64, error) {
	const collections = 3
	logs := plog.NewLogs()
	records := logs.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty().LogRecords()
	for range 2000 {
		records.AppendEmpty().Body().SetStr("garbage")
	}
	garbage := slices.Repeat([]otlp.Request{otlp.Logs(logs)}, 50)
	for seen := len(server.Log()); ; {
		if err := server.Send(ctx, garbage...); err != nil {
			return 0, err
		}
		var sizes []int
		for _, match := range markedHeap.FindAllStringSubmatch(server.Log()[seen:], -1) {
			size, _ := strconv.Atoi(match[1]) // it matched as digits
			sizes = append(sizes, size)
		}
		if len(sizes) >= collections {
			return float64(slices.Min(sizes) << 20), nil
		}
	}
}

func liveHeaps(ctx context.Context, servers ...*harness.Server) (heaps []float64, err error) {
	heaps = make([]float64, len(servers))
	for i, server := range servers {
		if heaps[i], err = liveHeap(ctx, server); err != nil {
			return nil, err
		}
	}
	return heaps, nil
}

// diskAtRest returns the bytes in a server's directory after a restart, which empties the write-ahead log,
// and once its compactions have stopped changing that figure.
func diskAtRest(ctx context.Context, server *harness.Server) (float64, error) {
	if err := restart(ctx, server, server.Binary); err != nil {
		return 0, err
	}
	for last := int64(-1); ; time.Sleep(time.Second) {
		size, err := directorySize(server.DataDir)
		if err != nil || size == last {
			return float64(size), err
		}
		last = size
	}
}

func directorySize(dir string) (size int64, err error) {
	err = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil // a compaction took it
		}
		if err == nil && info.Mode().IsRegular() {
			size += info.Size()
		}
		return err
	})
	return size, err
}
