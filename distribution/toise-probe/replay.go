package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/toise/toise/distribution/internal/otlp"
	"github.com/toise/toise/distribution/internal/replay"
)

func replayCommand(to *target) *cobra.Command {
	return &cobra.Command{
		Use:   "replay FILE...",
		Short: "Send files of OTLP/JSON lines, as the Collector's file exporter writes them",
		Long: "Send files of OTLP/JSON lines, as the Collector's file exporter writes them. A name that ends in .gz is read through gzip.\n" +
			"A line that is bad or is refused is named, and the rest are sent.",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			return to.with(cmd, func(client *otlp.Client) error {
				r := replayer{cmd: cmd, client: client, progress: newProgress(cmd)}
				for _, path := range paths {
					if err := r.send(path); err != nil {
						return err
					}
				}
				if r.skipped > 0 {
					return fmt.Errorf("skipped %d named above, and sent the rest", r.skipped)
				}
				return nil
			})
		},
	}
}

type replayer struct {
	cmd      *cobra.Command
	client   *otlp.Client
	progress *progress
	skipped  int
}

// send fails only if the receiver cannot be reached.
func (r *replayer) send(path string) error {
	file, err := replay.Open(path)
	if err != nil {
		r.skip(err)
		return nil
	}
	defer file.Close()
	items := map[otlp.Signal]int{}
	summary := func() string {
		return fmt.Sprintf("%s: sent %d datapoints, %d spans and %d log records",
			path, items[otlp.SignalMetrics], items[otlp.SignalTraces], items[otlp.SignalLogs])
	}
	for line := range file.Lines() {
		if line.Err == nil {
			if line.Err = r.client.Send(r.cmd.Context(), line.Request); otlp.Retryable(line.Err) {
				return fmt.Errorf("stopped at %s:%d: %w", path, line.Number, line.Err)
			}
		}
		if line.Err != nil {
			r.skip(fmt.Errorf("%s:%d: %w", path, line.Number, line.Err))
			continue
		}
		items[line.Request.Signal] += line.Request.Items
		r.progress.show(summary() + " so far")
	}
	fmt.Fprintln(r.cmd.OutOrStdout(), summary())
	return nil
}

func (r *replayer) skip(reason error) {
	r.skipped++
	r.cmd.PrintErrln(reason)
}
