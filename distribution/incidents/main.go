// Command incidents scores how often the built server names the cause of a simulated incident.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/toise/toise/distribution/internal/harness"
	"github.com/toise/toise/distribution/internal/shop"
)

type options struct {
	count     int
	firstSeed uint64
	kinds     []string
	verbose   bool
}

func main() {
	log.SetFlags(0)
	var o options
	pflag.IntVar(&o.count, "count", 200, "number of incidents")
	pflag.Uint64Var(&o.firstSeed, "seed", 1, "seed of the first incident; the others count up from it")
	pflag.StringSliceVar(&o.kinds, "kinds", nil, "kinds of incident to take in turn (default all)")
	pflag.BoolVar(&o.verbose, "verbose", false, "show the suspects of each incident whose cause was not first")
	pflag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := o.run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func (o options) run(ctx context.Context) error {
	kinds := slices.DeleteFunc(slices.Clone(shop.Kinds), func(kind shop.Kind) bool {
		return len(o.kinds) > 0 && !slices.Contains(o.kinds, string(kind))
	})
	if o.count < 1 || len(kinds) < len(o.kinds) {
		return fmt.Errorf("--count must be at least 1, and --kinds some of %v", shop.Kinds)
	}
	dir, err := os.MkdirTemp("", "toise-incidents")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary, err := harness.Build(ctx, dir, "toise-server")
	if err != nil {
		return err
	}
	server, err := harness.NewServer(binary, dir)
	if err != nil {
		return err
	}

	scores := scorecard{}
	for i := range o.count {
		kind, seed := kinds[i%len(kinds)], o.firstSeed+uint64(i)
		incident := shop.Simulate(kind, seed, time.Now())
		answer, err := investigate(ctx, server, incident)
		if err != nil {
			return fmt.Errorf("%s, seed %d: %w", kind, seed, err)
		}
		if first := scores.add(kind, incident.Cause, answer); !first && o.verbose {
			log.Printf("--kinds %s --seed %d: trouble in %v, caused by %v", kind, seed, incident.Affected, incident.Cause)
			for _, suspect := range answer.Suspects {
				log.Printf("    %s %s: %s", suspect.Entity.Type, suspect.Entity.Name(), suspect.Summary)
			}
		}
	}
	scores.print(os.Stdout)
	return nil
}

// investigate gives an empty server the incident's telemetry, and asks the one question.
func investigate(ctx context.Context, server *harness.Server, incident *shop.Incident) (answer harness.Timeline, err error) {
	if err := server.Start(ctx); err != nil {
		return answer, err
	}
	defer func() { err = errors.Join(err, server.Stop(), os.RemoveAll(server.DataDir)) }()
	if err := server.Send(ctx, incident.Telemetry...); err != nil {
		return answer, err
	}
	return harness.Call[harness.Timeline](ctx, server, "recent_changes", harness.Args{"affecting": incident.Affected, "onset": incident.Onset})
}
