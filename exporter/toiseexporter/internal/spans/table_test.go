package spans

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

var (
	caller = &Side{serviceID: 1, print: 1, kind: ptrace.SpanKindClient}
	callee = &Side{serviceID: 2, print: 2, kind: ptrace.SpanKindServer}
	other  = &Side{serviceID: 3, print: 3, kind: ptrace.SpanKindServer}
)

func id(n int) ID { return NewID(pcommon.TraceID{1}, pcommon.SpanID{byte(n), byte(n >> 8)}) }

func TestPairsInEitherOrderAndAgain(t *testing.T) {
	table := NewTable(1024, time.Minute)
	assert.Empty(t, table.Seek(nil, id(1), callee, 100))
	assert.Empty(t, table.Seek(nil, id(1), other, 100))
	for range 2 {
		assert.ElementsMatch(t, []Call{{caller, callee}, {caller, other}}, table.Offer(nil, id(1), caller, 130))
	}

	assert.Empty(t, table.Offer(nil, id(2), caller, 130))
	for range 2 {
		assert.Equal(t, []Call{{caller, callee}}, table.Seek(nil, id(2), callee, 160))
	}
	assert.Zero(t, table.Unpaired(1000))
}

func TestWindowCloses(t *testing.T) {
	table := NewTable(1024, time.Minute)
	table.Seek(nil, id(1), callee, 100)
	assert.Zero(t, table.Unpaired(100))
	assert.Empty(t, table.Offer(nil, id(1), caller, 161))
	assert.Equal(t, uint64(1), table.Unpaired(161))
	assert.Zero(t, table.Unpaired(300))
}

func TestFullTableDropsTheOldest(t *testing.T) {
	const size, sent = 64, 5000
	table := NewTable(size, time.Minute)
	for n := range sent {
		table.Seek(nil, id(n), callee, 100)
	}
	assert.Equal(t, uint64(sent-size), table.Unpaired(100))
	assert.Len(t, table.Offer(nil, id(sent-1), caller, 100), 1)
	assert.Empty(t, table.Offer(nil, id(0), caller, 100))
}
