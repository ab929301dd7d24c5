package ingest

import (
	"github.com/toise/toise/exporter/toiseexporter/internal/recent"
	"github.com/toise/toise/extension/toiseextension/observe"
)

const maxTexts = 1 << 13

// texts makes equal strings one. The sink keeps its claims, and those of a node's pods all name that node.
type texts struct {
	seen recent.Map[string, string]
}

func (t *texts) share(c *observe.Claim) {
	share(t, &c.Source.Name)
	share(t, &c.Key.Attrs)
	share(t, &c.Attrs)
	for i := range c.Links {
		share(t, &c.Links[i].Peer.Attrs)
	}
}

func share[S ~string](t *texts, text *S) {
	if known, ok := t.seen.Get(string(*text)); ok {
		*text = S(known)
		return
	}
	t.seen.PutWithin(maxTexts, string(*text), string(*text))
}
