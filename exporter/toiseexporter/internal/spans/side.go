// Package spans finds calls between services by pairing each span with its parent.
package spans

import (
	"cmp"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/toise/toise/exporter/toiseexporter/internal/facts"
	"github.com/toise/toise/exporter/toiseexporter/internal/fingerprint"
	"github.com/toise/toise/exporter/toiseexporter/internal/rules"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// Side is all that pairing needs to know of a span but its ids and kind. Spans that are alike share one.
type Side struct {
	// Dependency stands for the service and what it depends on, and is zero if that is nothing.
	Dependency fingerprint.Hash
	// Local says that the peer is on loopback, so each instance of the service has its own.
	Local bool

	service   observe.Key
	serviceID fingerprint.Hash
	// print is the same for all instances of the service, so that n callers and m callees make one call, not n×m.
	print       fingerprint.Hash
	description string
	// messaging is the kind of span that its attributes make it, if they do.
	messaging ptrace.SpanKind
	// socket and ip are what a client dialled. podIP is known only to the side of a whole resource.
	socket, ip, podIP string
}

// ResourceSide returns the side of spans that say nothing by themselves, or nil if they belong to no service.
func ResourceSide(set *rules.Set, f facts.Facts) *Side {
	s := NewSide(set, f, ptrace.SpanKindInternal)
	if s != nil {
		s.podIP = f.Text("k8s.pod.ip")
	}
	return s
}

// NewSide returns the side of a span with those facts, or nil if it belongs to no service.
func NewSide(set *rules.Set, f facts.Facts, kind ptrace.SpanKind) *Side {
	service, ok := set.Key("service", f)
	if !ok {
		return nil
	}
	s := &Side{service: service, serviceID: fingerprint.Text(string(service.Attrs)), Local: f.Has("$peer.local_to")}
	switch {
	case f.Text("$message.direction") == "send":
		s.messaging = ptrace.SpanKindProducer
	case f.Has("messaging.system"):
		s.messaging = ptrace.SpanKindConsumer
	case kind == ptrace.SpanKindClient:
		s.socket, s.ip = f.Text("$peer.socket"), f.Text("$peer.ip")
	}
	s.print, s.description = s.serviceID.Then(fingerprint.Text(s.socket)), set.Describe(service)
	if target := target(f, cmp.Or(s.messaging, kind)); target != "" {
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
	parts := []string{
		f.First("db.system.name", "$message.destination"),
		f.First("$peer.address", "$rpc.interface"), f.Text("$peer.port"), f.Text("$peer.local_to"),
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}
