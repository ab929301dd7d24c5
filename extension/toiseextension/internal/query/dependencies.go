package query

import (
	"iter"
	"slices"

	"github.com/toise/toise/extension/toiseextension/internal/model"
)

// maxPreloaded is the most changes that are read in one pass over a span. Beyond it, each entity's are looked up.
const maxPreloaded = 20_000

// Dependencies is everything that some troubled entities depended on at any time in a span.
type Dependencies struct {
	// g is the graph at the end of the span.
	g        *Graph
	around   company
	span     Span
	troubled int
	needs    map[model.Serial]*need
	// order lists the needs as they were found.
	order     []*need
	preloaded map[model.Serial][]model.Change
	bySubject map[*need][]*need
}

// need is one entity among Dependencies.
type need struct {
	entity *model.Entity
	// changes are those to the entity and its relations, newest first.
	changes []model.Change
	// links lists the relations by which failure may reach it, whether or not they lasted.
	links []link
	// parent is the need that first led here, by the role that this one has for it. A troubled entity has none.
	parent *need
	role   role
	// neededBy lists what depends on this directly.
	neededBy []*need
	// sharedBy counts the troubled entities that depend on this.
	sharedBy int
	// search and scope record the latest visit, from the troubled entity with that number.
	search int
	scope  scope
}

type link struct {
	to   model.Serial
	role role
}

// scope is how much of what lies below an entity matters.
type scope uint8

const (
	// bystander: it only shares a pod with a dependency, as a sidecar or a container's next attempt does.
	bystander scope = iota
	// itself: it was reached from a member or a part, whose siblings are no concern.
	itself
	// contents: its members and parts matter too.
	contents
	// guests: it is the troubled pod or container, so what runs in it matters as well.
	guests
)

// Dependencies searches from each troubled entity against the way that failure travels.
func (g *Graph) Dependencies(troubled []model.Serial, span Span) *Dependencies {
	d := &Dependencies{g: g.asOf(span.To), span: span, troubled: len(troubled), needs: make(map[model.Serial]*need)}
	d.around = d.g.company()
	d.preload()
	starts := make([][]*need, len(troubled))
	for i, serial := range troubled {
		for _, alias := range d.g.Canonical(serial).Members {
			starts[i] = append(starts[i], d.needOf(alias, nil, unrelated))
		}
	}
	for i, start := range starts {
		d.search(i+1, start)
	}
	return d
}

func (d *Dependencies) preload() {
	total := uint64(0)
	for class, count := range d.g.Tally(d.span.window(0)) {
		if class.Change != model.EntityUnchanged {
			total += count
		}
	}
	if total > maxPreloaded {
		return
	}
	d.preloaded = make(map[model.Serial][]model.Change)
	for change := range d.g.Changes(d.span.window(0), "") {
		for _, serial := range slices.Compact([]model.Serial{change.Entity, change.From, change.To}) {
			if serial != 0 {
				d.preloaded[serial] = append(d.preloaded[serial], change)
			}
		}
	}
}

func (d *Dependencies) needOf(serial model.Serial, parent *need, as role) *need {
	if n := d.needs[serial]; n != nil {
		return n
	}
	n := &need{entity: d.g.Known(serial), parent: parent, role: as}
	d.needs[serial], d.order = n, append(d.order, n)
	if parent != nil && d.g.typeOf(n.entity).Grouping {
		return n // a namespace or zone is in touch with everything, and leads nowhere
	}
	if n.changes = d.preloaded[serial]; d.preloaded == nil {
		n.changes = slices.Collect(d.g.Changes(d.span.window(serial), ""))
	}
	add := func(relation model.RelationKey) {
		if role := d.g.roleOf(relation, serial); role != unrelated {
			n.links = append(n.links, link{relation.Other(serial), role})
		}
	}
	wanted := carrier | part | whole | member | backend | dependency | peer
	if parent == nil || d.g.typeOf(n.entity).Ephemeral {
		wanted |= guest // a machine's guests are many, and matter only to itself
	}
	for relation := range d.g.Relations(serial, d.around.toward(n.entity, wanted)) {
		add(relation.RelationKey)
	}
	for _, change := range n.changes {
		if change.Change == model.RelationRemoved {
			add(change.Relation())
		}
	}
	return n
}

func (d *Dependencies) search(number int, start []*need) {
	var queue []*need
	visit := func(n *need, scope scope) {
		if n.search != number {
			n.sharedBy++
		} else if n.scope >= scope {
			return
		}
		n.search, n.scope = number, scope
		queue = append(queue, n)
	}
	for _, n := range start {
		if kind := d.g.typeOf(n.entity); kind.Ephemeral || kind.Grouping {
			visit(n, guests)
		} else {
			visit(n, contents)
		}
	}
	for ; len(queue) > 0 && d.g.cancelled() == nil; queue = queue[1:] {
		from := queue[0]
		for _, link := range from.links {
			scope, leads := d.follow(from, link)
			if !leads {
				continue
			}
			to := d.needOf(link.to, from, link.role)
			visit(to, scope)
			if wayBack := to == from.parent && link.role != dependency; !wayBack {
				to.neededBy = append(to.neededBy, from)
			}
		}
	}
}

// follow reports whether an entity depends on the far end of a link, and on how much of it.
func (d *Dependencies) follow(from *need, l link) (scope, bool) {
	switch {
	case from.scope == bystander:
		return bystander, false
	case l.role.is(whole | owner):
		return itself, true
	case l.role.is(host | dependency | backend | peer):
		return contents, true
	case l.role.is(member | part):
		return contents, from.scope >= contents
	case l.role == guest && from.scope == guests:
		return guests, true
	default:
		return bystander, l.role == guest && d.g.typeOf(from.entity).Ephemeral
	}
}

func (d *Dependencies) entities() iter.Seq[*model.Entity] {
	return func(yield func(*model.Entity) bool) {
		for _, n := range d.order {
			if !yield(n.entity) {
				return
			}
		}
	}
}

// covers reports whether a change is to a dependency, or to a relation that carries failure between two.
func (d *Dependencies) covers(change model.Change) bool {
	if !change.Change.OfRelation() {
		return d.needs[change.Entity] != nil
	}
	return d.needs[change.From] != nil && d.needs[change.To] != nil && d.g.meaningOf(change.Relation()).Impact != ""
}

// changes returns the changes that are covered, newest first.
func (d *Dependencies) changes(heartbeats bool) []model.Change {
	var covered []model.Change
	for _, n := range d.order {
		changes := slices.Values(n.changes)
		if heartbeats {
			window := d.span.window(n.entity.Serial)
			window.Heartbeats = true
			changes = d.g.Changes(window, "")
		}
		for change := range changes {
			if d.covers(change) {
				covered = append(covered, change)
			}
		}
	}
	return newestFirst(covered)
}

// path returns the chain of dependencies from a troubled entity to a need.
func (n *need) path() []*model.Entity {
	var path []*model.Entity
	for ; n != nil; n = n.parent {
		path = append(path, n.entity)
	}
	slices.Reverse(path)
	return path
}
