package rules

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// position is a line of a rule file.
type position struct {
	path string
	line int
}

func (p position) fault(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", p.path, p.line, fmt.Sprintf(format, args...))
}

// faultAt words a fault as the YAML decoder words its own.
func faultAt(node *yaml.Node, format string, args ...any) error {
	return &yaml.TypeError{Errors: []string{fmt.Sprintf("line %d: %s", node.Line, fmt.Sprintf(format, args...))}}
}

var (
	numberedFault = regexp.MustCompile(`^(?:yaml: )?line (\d+): (.*)`)
	unknownField  = regexp.MustCompile(`field (\S+) not found in type \S+`)
	quotedValue   = regexp.MustCompile(`["']([^"']+)["']`)
)

// faultIn rewords the YAML decoder's errors to start with file and line.
func faultIn(path string, text []byte, err error) error {
	messages := []string{err.Error()}
	if several, ok := errors.AsType[*yaml.TypeError](err); ok {
		messages = several.Errors
	}
	faults := make([]error, len(messages))
	for i, message := range messages {
		at := position{path, 1}
		if parts := numberedFault.FindStringSubmatch(message); parts != nil {
			at.line, _ = strconv.Atoi(parts[1]) // the pattern admits only digits
			message = parts[2]
		} else if quoted := quotedValue.FindStringSubmatch(message); quoted != nil {
			// The decoder gives no line for a value that its own type refused, such as a duration.
			before, _, _ := strings.Cut(string(text), ": "+quoted[1])
			at.line += strings.Count(strings.TrimSuffix(before, "\n"), "\n")
		}
		faults[i] = at.fault("%s", unknownField.ReplaceAllString(message, "unknown field $1"))
	}
	return errors.Join(faults...)
}
