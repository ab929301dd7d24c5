package ops_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/toise/toise/extension/toiseextension/internal/ops"
	"github.com/toise/toise/extension/toiseextension/internal/query/querytest"
)

// shop fills a graph with 500 services in five layers, of 40 pods each, on 500 nodes.
func shop(estate *querytest.Estate) {
	const services, layer, replicas, nodes = 500, 100, 40, 500
	rng := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	flush := func() {
		estate.Observe(querytest.Report{}, text.String())
		text.Reset()
	}
	line("k8s.namespace:shop\ncloud.zone:zone-0\ncloud.zone:zone-1\ncloud.zone:zone-2")
	for n := range nodes {
		line("k8s.node:node-%d; runs_on cloud.zone:zone-%d", n, n%3)
	}
	for s := services - 1; s >= 0; s-- {
		below := (s/layer + 1) * layer
		line("service:s%d; calls service:s%d; calls service:s%d", s, below+rng.IntN(layer), below+rng.IntN(layer))
		line("k8s.deployment:d%d; part_of k8s.namespace:shop\nk8s.replicaset:r%[1]d; part_of k8s.deployment:d%[1]d", s)
		for r := range replicas {
			line("k8s.pod:p%d-%d ready=true k8s.pod.phase=Running k8s.namespace.name=shop; part_of k8s.replicaset:r%[1]d; scheduled_on k8s.node:node-%[3]d", s, r, rng.IntN(nodes))
			line("container:c%d-%d ready=true restarts=0 container.image.name=app; runs_on k8s.pod:p%[1]d-%[2]d", s, r)
			line("service.instance:i%d-%d service.version=v1; runs_on container:c%[1]d-%[2]d; part_of service:s%[1]d", s, r)
		}
		flush()
	}
	estate.Advance(2 * time.Hour)
	for s := range services {
		line("container:c%d-0 ready=true restarts=1 container.image.name=app; runs_on k8s.pod:p%[1]d-0", s)
	}
	flush()
	estate.Advance(20 * time.Minute)
}

// BenchmarkTools is for profiling. The figures that count come from make bench.
func BenchmarkTools(b *testing.B) {
	estate := querytest.New(b)
	shop(estate)
	service := &ops.Service{Graphs: ops.GraphsIn(estate.Set()), SameAsThreshold: ops.DefaultSameAsThreshold}
	for _, call := range []struct {
		name      string
		op        *ops.Operation
		arguments string
	}{
		{"page", ops.FindEntities, `{"type":"k8s.pod"}`},
		{"substring", ops.FindEntities, `{"query":"499-3"}`},
		{"neighbors", ops.GetNeighbors, `{"entity_id":"node-7"}`},
		{"impact/node", ops.ImpactOf, `{"entity_id":"node-7"}`},
		{"impact/zone", ops.ImpactOf, `{"entity_id":"zone-1"}`},
		{"changes", ops.RecentChanges, `{}`},
		{"suspects/now", ops.RecentChanges, `{"affecting":["s7"]}`},
		{"suspects/onset", ops.RecentChanges, `{"affecting":["s7"],"onset":"19m"}`},
	} {
		b.Run(call.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := service.Call(b.Context(), caller, call.op, json.RawMessage(call.arguments)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
