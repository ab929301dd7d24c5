package query

import (
	"cmp"
	"slices"

	"github.com/toise/toise/extension/toiseextension/internal/model"
)

// Effect is what a failure does to an entity. The greater is the worse.
type Effect uint8

// The effects.
const (
	AtRisk Effect = iota + 1
	Degraded
	Down
)

func (e Effect) String() string { return [...]string{"unaffected", "at_risk", "degraded", "down"}[e] }

// Impacted is an entity that a failure reaches.
type Impacted struct {
	// Hop leads to it from the entity through which it was hit.
	Hop
	Entity *model.Entity
	Effect Effect
	// Cause is the effect that came over Hop.
	Cause Effect
	Depth int
	// Lost and Of count its members, where it is their loss that hit it.
	Lost, Of int
}

// Impact returns what is hit when entities fail together, each with its worst effect, in order of depth and then
// of serial. What fails, aliases included, is not listed, and nor is what has ended.
func (g *Graph) Impact(failing []model.Serial) []*Impacted {
	o := &outage{
		Graph: g, around: g.company(),
		hit: map[model.Serial]*Impacted{}, outright: map[model.Serial]bool{}, crippled: map[model.Serial]bool{},
	}
	var origins []*Impacted
	for _, serial := range failing {
		for _, alias := range g.Canonical(serial).Members {
			if o.hit[alias] == nil {
				o.hit[alias] = &Impacted{Hop: Hop{To: alias}, Entity: g.Known(alias), Effect: Down}
				o.outright[alias] = true
				origins = append(origins, o.hit[alias])
			}
		}
	}
	for fallen := origins; len(fallen) > 0; {
		fallen = o.spreadFailure(fallen)
	}
	o.spreadRisk()

	impacted := make([]*Impacted, 0, len(o.hit))
	for _, hit := range o.hit {
		if hit.Depth > 0 {
			impacted = append(impacted, hit)
		}
	}
	slices.SortFunc(impacted, func(a, b *Impacted) int { return cmp.Or(a.Depth-b.Depth, cmp.Compare(a.To, b.To)) })
	return impacted
}

// outage works out the effects of a failure, the worst first.
type outage struct {
	*Graph
	around company
	hit    map[model.Serial]*Impacted
	// outright marks what is down other than by losing its members, and so takes them with it.
	outright map[model.Serial]bool
	// exposed lists the dependents and peers of what is down.
	exposed []Impacted
	// crippled remembers what was out of action before the failure.
	crippled map[model.Serial]bool
}

func (o *outage) isDown(serial model.Serial) bool {
	return o.hit[serial] != nil && o.hit[serial].Effect == Down
}

// over describes an effect on the far end of a relation, unless that has ended.
func (o *outage) over(relation model.Relation, from *Impacted, effect Effect) (Impacted, bool) {
	entity := o.Known(relation.Other(from.To))
	next := Impacted{Hop: Hop{entity.Serial, relation}, Entity: entity, Effect: effect, Cause: from.Effect, Depth: from.Depth + 1}
	return next, entity.Liveness != model.Ended
}

// passes reports whether an effect travels on from an entity. A grouping passes on only a failure that starts with it.
func (o *outage) passes(entity *model.Entity) bool {
	return !o.typeOf(entity).Grouping || o.hit[entity.Serial] != nil && o.hit[entity.Serial].Depth == 0
}

// spreadFailure takes one step from what has just gone down, and returns what goes down next.
func (o *outage) spreadFailure(fallen []*Impacted) (next []*Impacted) {
	var wholes []Impacted
	for _, from := range fallen {
		if !o.passes(from.Entity) {
			continue
		}
		for relation := range o.Relations(from.To, o.around.toward(from.Entity, load|member|whole|balancer|dependent|peer)) {
			switch role := o.roleOf(relation.RelationKey, from.To); {
			case role.is(load) || role == member && o.outright[from.To]:
				if o.outright[relation.Other(from.To)] {
					continue
				}
				if hit, ok := o.over(relation, from, Down); ok {
					if !o.isDown(hit.To) {
						o.hit[hit.To] = &hit
					}
					o.outright[hit.To] = true
					next = append(next, o.hit[hit.To])
				}
			case role.is(whole | balancer):
				if hit, ok := o.over(relation, from, Degraded); ok {
					wholes = append(wholes, hit)
				}
			case role.is(dependent | peer):
				if hit, ok := o.over(relation, from, AtRisk); ok {
					o.exposed = append(o.exposed, hit)
				}
			}
		}
	}
	return append(next, o.weigh(wholes)...)
}

// weigh counts the members of wholes, and of the wholes above them, and returns those that have none left.
func (o *outage) weigh(wholes []Impacted) (fallen []*Impacted) {
	weighed := make(map[model.Serial]bool)
	for ; len(wholes) > 0; wholes = wholes[1:] {
		hit := wholes[0]
		if weighed[hit.To] {
			continue
		}
		weighed[hit.To] = true
		if !o.isDown(hit.To) {
			census := o.census(hit.Entity)
			if census.failed == 0 || census.lost < census.of && !o.passes(hit.Entity) {
				continue
			}
			hit.Lost, hit.Of, o.hit[hit.To] = census.lost, census.of, &hit
			if census.lost == census.of {
				hit.Effect, fallen = Down, append(fallen, &hit)
				continue
			}
		}
		if !o.passes(hit.Entity) {
			continue
		}
		for relation := range o.Relations(hit.To, o.around.toward(hit.Entity, whole|balancer)) {
			if o.roleOf(relation.RelationKey, hit.To).is(whole | balancer) {
				if above, ok := o.over(relation, o.hit[hit.To], Degraded); ok {
					wholes = append(wholes, above)
				}
			}
		}
	}
	return fallen
}

// spreadRisk marks whatever depends, at any distance, on something that is down.
func (o *outage) spreadRisk() {
	const exposed = dependent | load | whole | balancer
	queue := o.exposed
	slices.SortStableFunc(queue, func(a, b Impacted) int { return a.Depth - b.Depth })
	seen := make(map[model.Serial]bool)
	for ; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		if seen[from.To] || o.isDown(from.To) || !o.passes(from.Entity) {
			continue
		}
		seen[from.To] = true
		if o.hit[from.To] == nil {
			o.hit[from.To] = &from
		}
		for relation := range o.Relations(from.To, o.around.toward(from.Entity, exposed)) {
			if o.roleOf(relation.RelationKey, from.To).is(exposed) && !seen[relation.Other(from.To)] {
				if hit, ok := o.over(relation, &from, AtRisk); ok {
					queue = append(queue, hit)
				}
			}
		}
	}
}
