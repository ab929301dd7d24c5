package shop

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/toise/toise/distribution/internal/otlp"
)

// Logs returns one block of log records from each pod that works.
func (s *Shop) Logs() otlp.Batch {
	var batch otlp.Batch
	for p := range s.pods() {
		if !p.ready() {
			continue
		}
		logs := plog.NewLogs()
		block := logs.ResourceLogs().AppendEmpty()
		p.sdkResource().CopyTo(block.Resource().Attributes())
		scope := block.ScopeLogs().AppendEmpty()
		scope.Scope().SetName(p.service.Name)
		severity, message := plog.SeverityNumberInfo, "request served"
		if p.replicaSet.faulty {
			severity, message = plog.SeverityNumberError, "request failed"
		}
		for range s.items {
			record := scope.LogRecords().AppendEmpty()
			record.SetTimestamp(pcommon.NewTimestampFromTime(s.now))
			record.SetSeverityNumber(severity)
			record.Body().SetStr(message)
			record.Attributes().PutStr("http.route", pick(s.rng, routes))
			record.Attributes().PutInt("duration_ms", s.rng.Int64N(200))
		}
		batch.Add(otlp.Logs(logs))
	}
	return batch
}
