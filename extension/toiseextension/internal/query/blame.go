package query

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/toise/toise/extension/toiseextension/internal/graph"
	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// dossier is the findings that are laid at one entity's door.
type dossier struct {
	subject *need
	// own are about it and its replicas. carried are about what it hosts or owns, and followed its own failure.
	own, carried []finding
}

// dossiers folds findings: a replica's into its service's, a guest's into its failed host's, a host's into its zone's.
func (d *Dependencies) dossiers() []*dossier {
	findings := d.findings()
	failed := make(map[*need][]observe.Time)
	for _, f := range findings {
		if f.sign == failure {
			failed[f.in] = append(failed[f.in], f.at)
		}
	}
	for _, f := range d.groupFailures(findings) {
		findings = append(findings, f)
		failed[f.in] = append(failed[f.in], f.at)
	}

	var dossiers []*dossier
	bySubject := make(map[*need]*dossier)
	file := func(subject *need) *dossier {
		if bySubject[subject] == nil {
			bySubject[subject] = &dossier{subject: subject}
			dossiers = append(dossiers, bySubject[subject])
		}
		return bySubject[subject]
	}
	for _, f := range findings {
		if under := d.failedUnder(f, failed, maxNesting); under != nil {
			file(under).carried = append(file(under).carried, f)
		} else {
			subject := d.subjectOf(f.in)
			file(subject).own = append(file(subject).own, f)
		}
	}
	return dossiers
}

// subjectOf names a replica, and the workload above it, by the lasting thing that it was reached from.
func (d *Dependencies) subjectOf(n *need) *need {
	for n.parent != nil && d.isInterchangeable(n) {
		n = n.parent
	}
	if !d.g.typeOf(n.entity).Ephemeral {
		return n
	}
	// The troubled entity is itself a replica.
	if i := slices.IndexFunc(d.order, func(above *need) bool { return d.isServiceOf(above, n) }); i >= 0 {
		return d.order[i]
	}
	return n
}

func (d *Dependencies) isInterchangeable(n *need) bool {
	return n.role != dependency && n.entity.Type != ServiceType && (d.g.typeOf(n.entity).Ephemeral || d.g.isWorkload(n.entity))
}

func (d *Dependencies) isServiceOf(service, replica *need) bool {
	if service.entity.Type != ServiceType || service.role != whole {
		return false
	}
	n := service.parent
	for n != replica && n.role == guest {
		n = n.parent
	}
	return n == replica
}

// maxNesting is how far wholes lie above their replicas: a deployment, its replicaset, their pod.
const maxNesting = 2

// failedUnder is failedCarrier for a whole too, which has no host of its own but falls with those of all its members.
func (d *Dependencies) failedUnder(f finding, failed map[*need][]observe.Time, nesting int) *need {
	under := d.failedCarrier(f, failed)
	if under != nil || nesting == 0 || !f.sign.isOutage() {
		return under
	}
	for _, link := range f.in.links {
		if !link.role.is(member | backend) {
			continue
		}
		replica := d.needs[link.to]
		if replica == nil {
			return nil
		}
		if replica.entity.FirstSeen >= f.at || stoppedBy(replica.entity, f.at.Add(-slack)) {
			continue
		}
		beneath := d.failedUnder(finding{sign: failure, in: replica, at: f.at}, failed, nesting-1)
		if beneath == nil {
			return nil
		}
		under = cmp.Or(under, beneath)
	}
	return under
}

func stoppedBy(entity *model.Entity, at observe.Time) bool {
	return (entity.Liveness == model.Ended || entity.Deletion != nil) && entity.Since <= at
}

// failedCarrier returns the outermost lasting host or owner whose failure accounts for a finding, or nil.
func (d *Dependencies) failedCarrier(f finding, failed map[*need][]observe.Time) (outermost *need) {
	if f.sign != failure && f.sign != stateChange && f.sign != failingCalls {
		return nil
	}
	carriers := []*need{f.in}
	for i := 0; i < len(carriers); i++ {
		for _, link := range carriers[i].links {
			next := d.needs[link.to]
			if !link.role.is(carrier) || next == nil || slices.Contains(carriers, next) {
				continue
			}
			carriers = append(carriers, next)
			explains := slices.ContainsFunc(failed[next], func(at observe.Time) bool { return follows(f.at, at) })
			if explains && !d.g.typeOf(next.entity).Ephemeral && (outermost == nil || !d.g.typeOf(outermost.entity).Grouping) {
				outermost = next
			}
		}
	}
	return outermost
}

// groupFailures finds the groupings, such as zones, in which most of what stood failed at once.
func (d *Dependencies) groupFailures(findings []finding) (found []finding) {
	type moment struct {
		group *need
		at    observe.Time
	}
	var checked []moment
	for _, f := range findings {
		for _, link := range f.in.links {
			group := d.needs[link.to]
			if f.sign != failure || link.role != host || group == nil || !d.g.typeOf(group.entity).Grouping ||
				slices.ContainsFunc(checked, func(m moment) bool { return m.group == group && f.at <= m.at.Add(slack) }) {
				continue
			}
			checked = append(checked, moment{group, f.at})
			if lost, of := d.lostAround(link.to, f.at); lost >= 2 && 2*lost > of {
				what := fmt.Sprintf("lost %d of the %d things that it hosts", lost, of)
				found = append(found, finding{sign: failure, in: group, at: f.at, what: what})
			}
		}
	}
	return found
}

// lostAround counts what worked in a grouping shortly before an instant, and how much of it did not shortly after.
func (d *Dependencies) lostAround(group model.Serial, at observe.Time) (lost, of int) {
	before, after := d.g.asOf(max(at.Add(-slack), d.g.Horizon())), d.g.asOf(at.Add(slack))
	if before.Entity(group) == nil {
		before = d.g.asOf(at - 1)
	}
	for relation := range before.Relations(group, graph.Incoming) {
		if d.g.roleOf(relation.RelationKey, group) != guest || d.g.broken(before.Known(relation.From)) {
			continue
		}
		of++
		if guest := after.Entity(relation.From); guest == nil || d.g.broken(guest) {
			lost++
		}
	}
	return lost, of
}
