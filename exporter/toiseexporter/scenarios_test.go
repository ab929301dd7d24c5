package toiseexporter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/exporter"

	"github.com/toise/toise/extension/toiseextension/observe"
	"github.com/toise/toise/extension/toiseextension/toisetest"
)

// TestScenarios runs the files in testdata/scenarios. Run it with -rewrite to update their results.
//
//	derive [only=(TYPES)] [attrs]    the graph and notices that the input gives by itself, whatever its order
//	send [after=D] [every=D times=N] [clock=D|epoch]
//	advance D | outage D | reset
//	graph [only=(TYPES)] [attrs] | history | notices
func TestScenarios(t *testing.T) {
	datadriven.Walk(t, "testdata/scenarios", func(t *testing.T, path string) {
		w := newWorld(t)
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			switch d.Cmd {
			case "derive":
				return derive(t, d)
			case "send":
				w.play(t, d)
			case "advance":
				w.Advance(duration(t, d.CmdArgs[0].Key))
			case "outage":
				w.Outage(duration(t, d.CmdArgs[0].Key))
			case "reset":
				w = newWorld(w.t)
			case "graph":
				return w.show(only(d), d.HasArg("attrs"))
			case "history":
				return w.History()
			case "notices":
				return w.notices()
			default:
				d.Fatalf(t, "unknown command %s", d.Cmd)
			}
			return ""
		})
	})
}

// world is a pipeline into a real graph.
type world struct {
	*toisetest.Graph
	*pipeline
}

func newWorld(t testing.TB, options ...func(*Config, *exporter.Settings)) world {
	g := toisetest.New(t)
	return world{g, startPipeline(t, g, g.Now, options...)}
}

func derive(t *testing.T, d *datadriven.TestData) string {
	whole, backwards := newWorld(t), newWorld(t)
	whole.send(d.Input)
	for _, piece := range slices.Backward(parseTelemetry(t, d.Input, backwards.Now()).pieces()) {
		require.NoError(t, backwards.consume(piece))
	}
	assert.Equal(t, whole.Dump(), backwards.Dump(), "%s: the graph depends on order or batching", d.Pos)
	return whole.show(only(d), d.HasArg("attrs")) + whole.notices()
}

func (w world) play(t *testing.T, d *datadriven.TestData) {
	after, every, skew, times := "0s", "0s", "0s", 1
	d.MaybeScanArgs(t, "after", &after)
	d.MaybeScanArgs(t, "every", &every)
	d.MaybeScanArgs(t, "clock", &skew)
	d.MaybeScanArgs(t, "times", &times)
	w.Advance(duration(t, after))
	for range times {
		at := time.Unix(0, 1)
		if skew != "epoch" {
			at = w.Now().Add(duration(t, skew))
		}
		w.sendAt(at, d.Input)
		w.Advance(duration(t, every))
	}
}

func duration(t *testing.T, text string) time.Duration {
	d, err := observe.ParseDuration(text)
	require.NoError(t, err)
	return d
}

func only(d *datadriven.TestData) []string {
	arg, _ := d.Arg("only")
	return arg.Vals
}

// show lists the entities of some types, or of all, each with its relations to the others.
func (w world) show(types []string, attrs bool) string {
	var out strings.Builder
	shown := func(e toisetest.Entity) bool { return types == nil || slices.Contains(types, e.Type) }
	line := func(text string, details observe.Attrs) {
		out.WriteString(text)
		for key, value := range details.Keep(func(string) bool { return attrs }).All() {
			fmt.Fprintf(&out, " %s=%s", key, value.Text)
		}
		out.WriteByte('\n')
	}
	relations := w.Relations()
	for _, e := range slices.DeleteFunc(w.Entities(), func(e toisetest.Entity) bool { return !shown(e) }) {
		if e.Liveness == "silent" || e.Liveness == "ended" {
			line(fmt.Sprintf("%s [%s]", e, e.Liveness), e.Attrs)
		} else {
			line(e.String(), e.Attrs)
		}
		for _, r := range relations {
			if r.From.ID == e.ID && shown(r.To) {
				line(fmt.Sprintf("  %s %s", r.Type, r.To), r.Attrs)
			}
		}
	}
	return out.String()
}

func (w world) notices() (text string) {
	notices := w.Notices()
	slices.SortFunc(notices, func(a, b observe.Notice) int { return cmp.Compare(a.Kind, b.Kind) })
	for _, n := range notices {
		text += strings.TrimSpace(fmt.Sprintf("notice %s ×%d %s", n.Kind, n.Count, n.Example)) + "\n"
	}
	return text
}

// pieces returns a request for each resource block.
func (data telemetry) pieces() (pieces []telemetry) {
	next := func() telemetry {
		pieces = append(pieces, emptyTelemetry())
		return pieces[len(pieces)-1]
	}
	for _, block := range data.metrics.ResourceMetrics().All() {
		block.CopyTo(next().metrics.ResourceMetrics().AppendEmpty())
	}
	for _, block := range data.traces.ResourceSpans().All() {
		block.CopyTo(next().traces.ResourceSpans().AppendEmpty())
	}
	for _, block := range data.logs.ResourceLogs().All() {
		block.CopyTo(next().logs.ResourceLogs().AppendEmpty())
	}
	return pieces
}
