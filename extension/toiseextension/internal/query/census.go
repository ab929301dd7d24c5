package query

import (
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
	var descend func(from *model.Entity, roles role) (hasMembers bool)
	descend = func(from *model.Entity, roles role) (hasMembers bool) {
		direction := o.around.toward(from, roles)
		if direction == 0 {
			return false
		}
		for relation := range o.Relations(from.Serial, direction) {
			if untilSurvivor && count.lost < count.of {
				return true
			}
			if !o.roleOf(relation.RelationKey, from.Serial).is(roles) {
				continue
			}
			hasMembers = true
			entity := o.Known(relation.Other(from.Serial))
			if seen[entity.Serial] {
				continue
			}
			seen[entity.Serial] = true
			if entity.Liveness == model.Ended || !o.passes(entity) || descend(entity, member) || o.isWorkload(entity) {
				continue
			}
			if count.of++; o.isDown(entity.Serial) {
				count.failed++
				count.lost++
			} else if o.wasCrippled(entity.Serial) {
				count.lost++
			}
		}
		return hasMembers
	}
	descend(top, member|backend)
	return count
}

// wasCrippled reports whether an entity is broken already, or runs on something that is.
func (o *outage) wasCrippled(serial model.Serial) bool {
	if crippled, known := o.crippled[serial]; known {
		return crippled
	}
	entity := o.Known(serial)
	if o.crippled[serial] = o.broken(entity); o.crippled[serial] { // having an answer ends a cycle of hosts
		return true
	}
	for relation := range o.Relations(serial, o.around.toward(entity, host)) {
		if o.roleOf(relation.RelationKey, serial) == host && o.wasCrippled(relation.To) {
			o.crippled[serial] = true
			return true
		}
	}
	return false
}
