package query

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Alternatives quotes names as a choice: "a", "b" or "c".
func Alternatives(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(name)
	}
	return enumerate(quoted, "or")
}

// Some lists the first few of many names: a, b, c and 7 more.
func Some(names []string, shown int) string {
	if rest := len(names) - shown; rest > 0 {
		names = append(names[:shown:shown], fmt.Sprintf("%d more", rest))
	}
	return enumerate(names, "and")
}

// Plural gives a number with the form of words that suits it.
func Plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}

func enumerate(items []string, conjunction string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// Clip cuts text to at most size bytes, at the start of a character, and marks the cut.
func Clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size] + "…"
}
