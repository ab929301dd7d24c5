package store

import (
	"encoding/json"
	"iter"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// Progress is how far the journal has been applied. It is written with every batch.
type Progress struct {
	// Position and Stamp are those of the last command that wrote, and Commit the position of the last that changed the graph.
	Position, Commit uint64
	Stamp            observe.Time
	LastIngest       observe.Time
	// Horizon is the event time before which history may have been pruned.
	Horizon    observe.Time
	LastSerial model.Serial
	LastSpan   uint64
}

const (
	metaIntake     = 'i'
	metaProgress   = 'p'
	metaVocabulary = 'v'
)

// PutProgress records how far the journal has been applied.
func (b *Batch) PutProgress(p Progress) {
	value := b.value().uint(p.Position).uint(p.Commit).oldestFirst(p.Stamp).oldestFirst(p.LastIngest).oldestFirst(p.Horizon)
	b.set(b.key(tableMeta).byte(metaProgress), value.serial(p.LastSerial).uint(p.LastSpan))
}

// Progress returns how far the journal has been applied.
func (r *Reader) Progress() Progress {
	c := r.get(keyIn(tableMeta).byte(metaProgress))
	if c == nil {
		return Progress{}
	}
	return Progress{
		Position: c.uint(), Commit: c.uint(), Stamp: c.oldestFirst(), LastIngest: c.oldestFirst(), Horizon: c.oldestFirst(),
		LastSerial: c.serial(), LastSpan: c.uint(),
	}
}

// PutVocabulary records the vocabulary in force.
func (b *Batch) PutVocabulary(v *observe.Vocabulary) {
	text, _ := json.Marshal(v) // plain data always marshals
	b.set(b.key(tableMeta).byte(metaVocabulary), text)
}

// Vocabulary returns the vocabulary in force, which is empty if none was ever defined.
func (r *Reader) Vocabulary() *observe.Vocabulary {
	v := new(observe.Vocabulary)
	if c := r.get(keyIn(tableMeta).byte(metaVocabulary)); c != nil {
		r.fail(json.Unmarshal(c.rest, v))
	}
	return v
}

// PutIntake records what the graph has been sent, but for Last, which is part of Progress.
func (b *Batch) PutIntake(intake model.Intake) {
	value := b.value()
	for _, signal := range signals {
		value = value.oldestFirst(intake.BySignal[signal])
	}
	for _, n := range intake.Notices {
		value = value.text(n.Kind).text(n.Problem).text(n.Remedy).text(n.Example).uint(n.Count).oldestFirst(n.Last)
	}
	b.set(b.key(tableMeta).byte(metaIntake), value)
}

var signals = []observe.Signal{observe.Metrics, observe.Traces, observe.Logs}

// Intake returns what the graph has been sent.
func (r *Reader) Intake() model.Intake {
	intake := model.Intake{Last: r.Progress().LastIngest, BySignal: map[observe.Signal]observe.Time{}}
	c := r.get(keyIn(tableMeta).byte(metaIntake))
	if c == nil {
		return intake
	}
	for _, signal := range signals {
		if last := c.oldestFirst(); last != 0 {
			intake.BySignal[signal] = last
		}
	}
	for len(c.rest) > 0 {
		notice := observe.Notice{Kind: c.text(), Problem: c.text(), Remedy: c.text(), Example: c.text(), Count: c.uint()}
		intake.Notices = append(intake.Notices, model.Notice{Notice: notice, Last: c.oldestFirst()})
	}
	return intake
}

// PutGap records a time in which nothing was received.
func (b *Batch) PutGap(gap model.Gap) {
	b.set(b.key(tableGaps).oldestFirst(gap.To), b.value().oldestFirst(gap.From))
}

// Gaps yields the gaps that end after a time, oldest first.
func (r *Reader) Gaps(after observe.Time) iter.Seq[model.Gap] {
	return func(yield func(model.Gap) bool) {
		for key, value := range r.scan(keyIn(tableGaps).oldestFirst(after.Add(1)), keyIn(tableGaps).end(), 1) {
			if !yield(model.Gap{From: value.oldestFirst(), To: key.oldestFirst()}) {
				return
			}
		}
	}
}
