package main

import (
	"slices"

	"go.uber.org/zap/zapcore"
)

// chatter is what the Collector says at every start and stop, whatever happens.
var chatter = []string{
	"Internal metrics telemetry disabled", "Internal trace telemetry disabled",
	"Starting extensions...", "Extension is starting...", "Extension started.",
	"Starting shutdown...", "Stopping extensions...",
}

// quietCore leaves out the chatter, so that the addresses stand out. At the debug level it leaves out nothing.
type quietCore struct{ zapcore.Core }

func quieten(core zapcore.Core) zapcore.Core { return quietCore{core} }

func (q quietCore) With(fields []zapcore.Field) zapcore.Core { return quietCore{q.Core.With(fields)} }

func (q quietCore) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	if !q.Enabled(zapcore.DebugLevel) && slices.Contains(chatter, entry.Message) {
		return checked
	}
	return q.Core.Check(entry, checked)
}
