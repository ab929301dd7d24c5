package engine

import (
	"slices"

	"github.com/toise/toise/extension/toiseextension/observe"
)

const (
	// holdsPerEntity times the limit on entities is the limit on holds.
	holdsPerEntity = 4
	// maxSources is the most holds on one identity.
	maxSources = 10_000
	// maxSourcesForAddresses is lower, so that a flood of Host headers cannot crowd out the claims that matter.
	maxSourcesForAddresses = 2000
)

// admit finds the thing that a report is about, and reports whether the report can be taken.
func (e *Engine) admit(r *report) bool {
	if r.home = e.thing(r.Key); r.home == nil {
		return false
	}
	r.Key.Type = r.home.key.Type
	r.Links = slices.DeleteFunc(slices.Clone(r.Links), func(link observe.Link) bool { return !e.admitLink(link) })
	return true
}

func (e *Engine) admitLink(link observe.Link) bool {
	_, ok := e.admitType(link.Type)
	return ok && e.thing(link.Peer) != nil
}

func (e *Engine) admitLinks(claim *observe.Claim) bool {
	return !slices.ContainsFunc(claim.Links, func(link observe.Link) bool { return !e.admitLink(link) })
}

func (e *Engine) admitType(name string) (string, bool) {
	if name == "" {
		e.notice(noticeNoIdentity, "")
		return "", false
	}
	shared, ok := e.batch.Register(name)
	if !ok {
		e.notice(noticeTypeLimit, name)
	}
	return shared, ok
}

func (e *Engine) admitThing(t *thing) (ok bool) {
	switch {
	case t.key.Attrs == "":
		e.notice(noticeNoIdentity, t.key.Type)
	case len(e.things.byHash) >= e.settings.MaxEntities:
		e.notice(noticeEntityLimit, t.key.Type)
	case e.things.perType[t.key.Type] >= e.settings.MaxEntitiesPerType:
		e.notice(noticeTypeFull, t.key.Type)
	default:
		t.key.Type, ok = e.admitType(t.key.Type)
	}
	return ok
}

// admitHold reports whether a source may start to hold a key.
func (e *Engine) admitHold(r *report) bool {
	limit := maxSources
	if r.Proof == observe.Aside && len(r.Links) == 0 && r.Attrs == "" {
		limit = maxSourcesForAddresses
	}
	if len(r.home.holds) >= limit || len(e.timers) >= holdsPerEntity*e.settings.MaxEntities {
		e.notice(noticeSourceLimit, r.Source.Name)
		return false
	}
	inbound := slices.IndexFunc(r.Links, func(link observe.Link) bool { return link.Inbound })
	if len(r.Dials) == 0 || inbound < 0 {
		return true
	}
	caller := e.thing(r.Links[inbound].Peer)
	if len(caller.referrers) < e.settings.MaxEndpointsPerCaller || e.answerer(r.Dials, caller, r.at) != 0 {
		return true
	}
	endpoints := 0
	for _, referrer := range caller.referrers {
		if referrer.hold.dials && !referrer.hold.Folded {
			endpoints++
		}
	}
	if endpoints >= e.settings.MaxEndpointsPerCaller {
		e.notice(noticeEndpointLimit, e.labelOf(caller))
	}
	return endpoints < e.settings.MaxEndpointsPerCaller
}

func (e *Engine) labelOf(t *thing) string {
	label, _ := e.vocabulary.Entity(t.key.Type).Label(t.key.Type, t.key.Attrs, "")
	return label
}
