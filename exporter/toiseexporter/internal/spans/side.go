// Package spans finds calls between services by pairing each span with its parent.
package spans

import (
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
	s.print = s.serviceID.Then(fingerprint.Text(s.socket))
	return s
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
