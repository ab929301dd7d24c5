//go:generate go tool mdatagen metadata.yaml

// Package toiseexporter turns ordinary telemetry into claims about entities and relations,
// and hands them to the toise extension.
package toiseexporter
