package query

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/toise/toise/extension/toiseextension/observe"
)

// revision is one value of an attribute that names a version, among the replicas of one service.
type revision struct {
	of         *need
	key, value string
}

// readNewRevisions finds the rollouts that show only in new replicas: a new revision of a workload, or a new image.
func (r *reader) readNewRevisions() {
	if len(r.born) == 0 {
		return
	}
	firstSeen := make(map[revision]observe.Time) // without a value, of any value of the key
	for _, n := range r.order {
		for _, rev := range r.revisionsOf(n) {
			for _, key := range []revision{rev, {of: rev.of, key: rev.key}} {
				if first, seen := firstSeen[key]; !seen || n.entity.FirstSeen < first {
					firstSeen[key] = n.entity.FirstSeen
				}
			}
		}
	}
	for _, n := range r.born {
		at := n.entity.FirstSeen
		for _, rev := range r.revisionsOf(n) {
			if firstSeen[rev] == at && r.isNewRevision(n, firstSeen[revision{of: rev.of, key: rev.key}]) {
				r.add(rollout, n, at, "is new, with %s %s", rev.key, brief(rev.value))
			}
		}
	}
}

func (r *reader) revisionsOf(n *need) []revision {
	if !r.g.typeOf(n.entity).Ephemeral {
		return nil
	}
	var revisions []revision
	if r.g.isWorkload(n.entity) {
		revisions = append(revisions, revision{r.subjectOf(n), "revision", n.entity.Name})
	}
	for key, value := range n.entity.Attrs.All() {
		if namesVersion(key) {
			revisions = append(revisions, revision{r.subjectOf(n), key, value.Text})
		}
	}
	return revisions
}

// namesVersion goes by the words that OpenTelemetry's conventions use, as in service.version and container.image.tags.
func namesVersion(key string) bool {
	for word := range strings.FieldsFuncSeq(key, func(r rune) bool { return r == '.' || r == '_' || r == '/' }) {
		if word == "version" || word == "versions" || word == "image" {
			return true
		}
	}
	return false
}

// gained reports whether a value has something that it did not. A set of versions that shrinks is the end of a rollout.
func gained(before, after observe.Value) bool {
	var had, has []string
	if json.Unmarshal([]byte(before.Text), &had) != nil || json.Unmarshal([]byte(after.Text), &has) != nil {
		return true
	}
	return len(had) > 0 && slices.ContainsFunc(has, func(version string) bool { return !slices.Contains(had, version) })
}
