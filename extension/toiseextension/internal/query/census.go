package query

import (
	"github.com/toise/toise/extension/toiseextension/internal/graph"
	"github.com/toise/toise/extension/toiseextension/internal/model"
)

// census counts the members of a whole. Of those that are lost, some failed in this outage and the rest before it.
type census struct {
	of, lost, failed int
}

// census counts members at the bottom: a deployment is made of its pods, however many replicasets lie between.
// What has ended is not counted, and nor is a grouping, or a workload that runs nothing.
func (o *outage) census(top *model.Entity) census {
	var count census
	// A grouping is never degraded, so one survivor among its thousands settles the matter.
	untilSurvivor := o.typeOf(top).Grouping
	seen := map[model.Serial]bool{top.Serial: true}
	var descend func(from model.Serial) (hasMembers bool)
	descend = func(from model.Serial) (hasMembers bool) {
		for relation := range o.Relations(from, graph.Both) {
			if untilSurvivor && count.lost < count.of {
				return true
			}
			if role := o.roleOf(relation.RelationKey, from); role != member && (role != backend || from != top.Serial) {
				continue
			}
			hasMembers = true
			part := relation.Other(from)
			if seen[part] {
				continue
			}
			seen[part] = true
			entity := o.Known(part)
			if entity.Liveness == model.Ended || !o.passes(entity) || descend(part) || o.isWorkload(entity) {
				continue
			}
			count.of++
			if o.isDown(part) {
				count.failed++
			}
			if o.isDown(part) || o.wasCrippled(entity) {
				count.lost++
			}
		}
		return hasMembers
	}
	descend(top.Serial)
	return count
}

// wasCrippled reports whether an entity is broken already, or runs on something that is.
func (o *outage) wasCrippled(entity *model.Entity) bool {
	if crippled, known := o.crippled[entity.Serial]; known {
		return crippled
	}
	crippled := o.broken(entity)
	o.crippled[entity.Serial] = crippled // ends a cycle of hosts
	for relation := range o.Relations(entity.Serial, graph.Outgoing) {
		if !crippled && o.roleOf(relation.RelationKey, entity.Serial) == carrier {
			crippled = o.wasCrippled(o.Known(relation.To))
		}
	}
	o.crippled[entity.Serial] = crippled
	return crippled
}
