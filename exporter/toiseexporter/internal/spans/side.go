// Package spans finds calls between services by pairing each span with its parent.
package spans

import (
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/toise/toise/exporter/toiseexporter/internal/facts"
	"github.com/toise/toise/exporter/toiseexporter/internal/fingerprint"
	"github.com/toise/toise/exporter/toiseexporter/internal/rules"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// Side is all that pairing needs to know of a span. Spans that are alike share one.
type Side struct {
	service   observe.Key
	serviceID fingerprint.Hash
	// print is the same for all instances of the service, so that n callers and m callees make one call, not n×m.
	print fingerprint.Hash
	kind  ptrace.SpanKind
	// socket and ip are what a client dialled.
	socket, ip string
	podIP      string
	// description names the service and what it depends on. Dependency stands for that, and is zero if there is none.
	description string
	Dependency  fingerprint.Hash
}

// NewSide returns the side of a span with those facts, or nil if it belongs to no service.
func NewSide(set *rules.Set, f facts.Facts, kind ptrace.SpanKind) *Side {
	service, ok := set.Key("service", f)
	if !ok {
		return nil
	}
	s := &Side{service: service, serviceID: fingerprint.Text(string(service.Attrs)), kind: kind, podIP: f.Text("k8s.pod.ip")}
	switch {
	case f.Text("$message.direction") == "send":
		s.kind = ptrace.SpanKindProducer
	case f.Has("messaging.system"):
		s.kind = ptrace.SpanKindConsumer
	case kind == ptrace.SpanKindClient:
		s.socket, s.ip = f.Text("$peer.socket"), f.Text("$peer.ip")
	}
	s.print, s.description = s.serviceID.Then(fingerprint.Text(s.socket)), set.Describe(service)
	if target := target(f, s.kind); target != "" {
		s.description += "; " + target
		s.Dependency = s.serviceID.Then(fingerprint.Text(target))
	}
	return s
}

// target names what a span depends on. The errors of a consumer are its own, not its queue's.
func target(f facts.Facts, kind ptrace.SpanKind) string {
	if kind != ptrace.SpanKindClient && kind != ptrace.SpanKindProducer && !f.Has("db.system.name") {
		return ""
	}
	parts := []string{f.First("db.system.name", "$message.destination"), f.First("$peer.address", "$rpc.interface"), f.Text("$peer.port")}
	if f.Has("$peer.address") || f.Has("db.system.name") {
		parts = append(parts, f.Text("$peer.local_to"))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

// Call is a span and its child.
type Call struct {
	Parent, Child *Side
}

// IsReal reports whether the two spans show one service calling another, or itself over the network.
// Kinds are often wrong, so any two services count. A message that one sends and another takes is no call.
func (c Call) IsReal() bool {
	if c.Parent.serviceID == c.Child.serviceID {
		return c.Parent.kind == ptrace.SpanKindClient && c.Child.kind == ptrace.SpanKindServer
	}
	return c.Parent.kind != ptrace.SpanKindProducer && c.Child.kind != ptrace.SpanKindConsumer
}

// Print fingerprints the call's claim.
func (c Call) Print() fingerprint.Hash {
	if c.address() == "" {
		return c.Parent.serviceID.Then(c.Child.serviceID)
	}
	return c.Parent.print.Then(c.Child.serviceID)
}

// Dependency stands for the call's relation, unless the parent's own spans show how that is going.
func (c Call) Dependency() fingerprint.Hash {
	if c.Parent.Dependency != 0 {
		return 0
	}
	return c.Print()
}

// address returns the address that the call shows to be the callee's. A pod's own is not: the next pod may have it.
func (c Call) address() string {
	if c.Parent.ip != "" && c.Parent.ip == c.Child.podIP {
		return ""
	}
	return c.Parent.socket
}

// Claim returns what the call shows.
func (c Call) Claim(set *rules.Set) observe.Claim {
	claim := observe.Claim{
		Key:   c.Child.service,
		Proof: observe.Aside,
		Links: []observe.Link{{Type: "calls", Peer: c.Parent.service, Inbound: true}},
	}
	caller := set.Describe(c.Parent.service)
	if address := c.address(); address != "" {
		caller += "; " + address
		claim.Answers = []observe.Address{{Name: address, Basis: observe.Paired}}
	}
	claim.Source = observe.Source{Name: "paired spans (" + caller + ")", Signal: observe.Traces, Rank: observe.RankTelemetry}
	return claim
}
