package spans

import (
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/toise/toise/exporter/toiseexporter/internal/fingerprint"
	"github.com/toise/toise/exporter/toiseexporter/internal/rules"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// Call is a span and its child.
type Call struct {
	Parent, Child *Side
	// Span is the index of the one that came last, among those that were given to Pair.
	Span int
}

// isCall reports whether two spans show one service calling another, or itself over the network.
// Kinds are often wrong, so any two services count. A message that one sends and another takes is no call.
func isCall(parent, child *slot) bool {
	parentKind, childKind := ptrace.SpanKind(parent.kind), ptrace.SpanKind(child.kind)
	if parent.side.serviceID == child.side.serviceID {
		return parentKind == ptrace.SpanKindClient && childKind == ptrace.SpanKindServer
	}
	return parentKind != ptrace.SpanKindProducer && childKind != ptrace.SpanKindConsumer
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
