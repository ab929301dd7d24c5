package main

import (
	"fmt"
	"io"
	"math"
)

// target is a bound on a figure. The zero value is no bound.
type target struct {
	bound   float64
	isLeast bool
}

func atMost(bound float64) target  { return target{bound, false} }
func atLeast(bound float64) target { return target{bound, true} }

func (t target) judge(figure float64) string {
	words, holds := "at most", figure <= t.bound
	if t.isLeast {
		words, holds = "at least", figure >= t.bound
	}
	switch {
	case t == target{}:
		return ""
	case holds:
		return fmt.Sprintf("%s %g: met", words, t.bound)
	default:
		return fmt.Sprintf("%s %g: MISSED", words, t.bound)
	}
}

// table prints Markdown, a row as soon as it is measured.
type table struct{ out io.Writer }

const rowFormat = "| %-52s | %9s | %-22s | %-52s |\n"

func (t table) section(format string, args ...any) {
	fmt.Fprintf(t.out, "\n### "+format+"\n\n", args...)
	fmt.Fprintf(t.out, rowFormat, "What", "Measured", "Target", "Detail")
	fmt.Fprintf(t.out, rowFormat, "---", "--:", "---", "---")
}

func (t table) row(what string, figure float64, goal target, detail string, args ...any) {
	decimals := 2
	if math.Abs(figure) >= 100 {
		decimals = 0
	}
	fmt.Fprintf(t.out, rowFormat, what, fmt.Sprintf("%.*f", decimals, figure), goal.judge(figure), fmt.Sprintf(detail, args...))
}
