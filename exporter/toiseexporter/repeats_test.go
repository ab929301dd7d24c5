package toiseexporter

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/exporter"

	"github.com/toise/toise/extension/toiseextension/observe"
)

const steady = "resource service.name: cart, service.instance.id: a\n metric requests 1"

func phase(n int) string {
	return fmt.Sprintf("resource k8s.pod.uid: u1, k8s.pod.name: cart\n metric k8s.pod.phase %d\n", n)
}

func (r *recorder) takePhases() (phases []string) {
	for _, c := range r.takeClaims("k8s.pod") {
		if phase := c.Attrs.Text("k8s.pod.phase"); phase != "" {
			phases = append(phases, phase)
		}
	}
	return phases
}

func TestRepeatsAreRationed(t *testing.T) {
	p, sink := startRecording(t)
	p.send(steady)
	first, _ := sink.take()
	require.Len(t, first.Observations, 1)

	sink.elapsed += 300 * time.Millisecond
	p.send(steady)
	_, sends := sink.take()
	assert.Zero(t, sends)

	sink.elapsed += time.Second
	p.send(steady)
	later, _ := sink.take()
	assert.Empty(t, later.Observations)
	require.Len(t, later.Repeats, 1)
	assert.Equal(t, uint32(2), later.Repeats[0].Count)
	assert.Equal(t, observe.TimeOf(sink.now()), later.Repeats[0].Time)
	assert.Equal(t, first.Observations[0].Claims[0].Digest(), later.Repeats[0].Claims[0])

	sink.elapsed += 35 * time.Minute
	p.send(steady)
	healed, _ := sink.take()
	assert.Len(t, healed.Observations, 1)
}

func TestInputThatSaysNothingIsStillHeard(t *testing.T) {
	p, sink := startRecording(t)
	for range 20 {
		p.send("metric anonymous 1")
		sink.elapsed += 100 * time.Millisecond
	}
	assert.Equal(t, []*observe.Batch{{Signal: observe.Metrics}, {Signal: observe.Metrics}}, sink.batches)
}

func TestUnknownRepeatIsSentWholeBeforeTheAnswer(t *testing.T) {
	p, sink := startRecording(t)
	p.send(steady)
	want := sink.takeClaims("service.instance")
	sink.answer = func(b *observe.Batch) (receipt observe.Receipt, _ error) {
		for i := range b.Repeats {
			receipt.Unknown = append(receipt.Unknown, i)
		}
		return receipt, nil
	}
	sink.elapsed += time.Minute
	p.send(steady)
	assert.Equal(t, want, sink.takeClaims("service.instance"))
}

func TestThereAndBackIsNoRepeat(t *testing.T) {
	p, sink := startRecording(t)
	for _, n := range []int{2, 4, 2, 2} {
		p.send(phase(n))
	}
	assert.Equal(t, []string{"Running", "Failed", "Running"}, sink.takePhases())

	p.send(phase(4) + phase(2))
	assert.Equal(t, []string{"Failed", "Running"}, sink.takePhases(), "within one request")

	for _, version := range []string{"1", "2", "1"} {
		p.send("resource service.name: cart, host.name: web, os.version: " + version + "\n server a")
	}
	assert.Len(t, sink.takeClaims("host"), 3, "in a shared claim")
}

func TestLateReportDoesNotBecomeCurrent(t *testing.T) {
	p, sink := startRecording(t)
	p.send(phase(2))
	p.sendAt(sink.now().Add(-time.Minute), phase(1))
	p.send(phase(2))
	assert.Equal(t, []string{"Running", "Pending"}, sink.takePhases())

	sink.elapsed += time.Minute
	p.send(phase(1))
	assert.Equal(t, []string{"Pending"}, sink.takePhases())
}

func TestRhythm(t *testing.T) {
	for name, c := range map[string]struct {
		seconds []float64
		want    time.Duration
	}{
		"two reports are no rhythm":   {[]float64{0, 10}, 0},
		"three are":                   {[]float64{0, 10, 20}, 10 * time.Second},
		"a turn of several requests":  {[]float64{0, 0.1, 0.2, 60, 60.1, 60.2, 120}, time.Minute},
		"a slow turn is not a rhythm": {[]float64{0, 2, 60, 62}, 0},
		"slow turns":                  {[]float64{0, 2, 60, 62, 120}, 58 * time.Second},
		"an outage":                   {[]float64{0, 10, 20, 30, 600, 610}, 10 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			p, sink := startRecording(t)
			for _, s := range c.seconds {
				sink.elapsed = time.Duration(s * float64(time.Second))
				p.send(steady)
			}
			all, _ := sink.take()
			assert.Equal(t, c.want, all.Repeats[len(all.Repeats)-1].Rhythm)
		})
	}
}

func TestBackfillIsForgottenByItsOwnClock(t *testing.T) {
	p, sink := startRecording(t)
	start := sink.now().Add(-24 * time.Hour)
	p.sendAt(start, phase(2))
	for hour := range 3 {
		p.sendAt(start.Add(time.Duration(hour)*time.Hour), steady)
	}
	p.sendAt(start.Add(2*time.Hour), phase(2))
	assert.Equal(t, []string{"Running", "Running"}, sink.takePhases())
}

func TestFullCacheForgetsButStaysRight(t *testing.T) {
	p, sink := startRecording(t, func(cfg *Config, _ *exporter.Settings) { cfg.CacheSize = 16 })
	flood := func(from int) {
		for i := range 40 {
			p.send(fmt.Sprintf("resource host.name: h%d\n metric system.cpu.time 1", from+i))
			p.send(phase(2))
		}
	}
	flood(0)
	assert.Equal(t, []string{"Running"}, sink.takePhases(), "what is in use stays")

	p.send(phase(4))
	flood(0)
	all, _ := sink.take()
	assert.Len(t, all.Observations, 40+2, "every host was forgotten, and the phase went there and back")
}
