// Package harness runs the real binaries, for the end-to-end tests and the benchmarks.
package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Build compiles a command of the distribution into dir, and returns its path. env adds to the go command's environment.
func Build(ctx context.Context, dir, command string, env ...string) (string, error) {
	binary := filepath.Join(dir, command)
	build := exec.CommandContext(ctx, "go", "build", "-o", binary, "github.com/toise/toise/distribution/"+command)
	build.Env = append(os.Environ(), env...)
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", command, err, output)
	}
	return binary, nil
}
