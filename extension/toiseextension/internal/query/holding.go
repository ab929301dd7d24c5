package query

import (
	"slices"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// holds reports whether the outage that a finding shows had begun by an instant, and was not over.
func (d *Dependencies) holds(dossier *dossier, f finding, at observe.Time) bool {
	if !f.sign.isOutage() || f.at > at {
		return false
	}
	if f.sign == failingCalls {
		relation := d.g.relationAt(f.over, at)
		return relation.Deletion == nil && relation.Attrs.Text(statusKey) == failingStatus
	}
	entity := d.g.knownAt(f.in.entity.Serial, at)
	switch {
	case f.sign == emptied:
		return f.key == "" || entity.Attrs.Text(f.key) == "0" // without a key, it was found empty at the end of the span
	case entity.Deletion != nil || entity.Liveness == model.Ended:
		// What is gone is missed only while what needed it is still there.
		return !d.isReplica(f.in) && (f.in.parent == nil || !stoppedBy(f.in.parent.entity, at))
	case d.g.broken(entity):
		return true
	default: // a zone has no state but that of what it hosts
		return d.g.typeOf(entity).Grouping && slices.ContainsFunc(dossier.carried, func(carried finding) bool {
			return slices.Contains(carried.in.links, link{entity.Serial, host}) && d.holds(dossier, carried, at)
		})
	}
}
