package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/toise/toise/distribution/internal/fleet"
	"github.com/toise/toise/distribution/internal/otlp"
)

func fleetCommand(to *target) *cobra.Command {
	var (
		estate    fleet.Fleet
		heartbeat time.Duration
		once      bool
	)
	cmd := &cobra.Command{
		Use:   "toise-probe",
		Short: "Send a simulated fleet of hosts, as entity events, until interrupted",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case estate.Hosts < 1:
				return errors.New("--hosts must be at least 1")
			case estate.Interval < time.Second:
				return errors.New("--interval must be at least 1s")
			case heartbeat <= 0 || heartbeat > estate.Interval:
				return errors.New("--heartbeat must be more than zero and at most --interval")
			}
			return to.with(cmd, func(client *otlp.Client) error {
				progress := newProgress(cmd)
				report := func() error {
					sent := 0
					for request := range estate.Report(time.Now()) {
						if err := client.Send(cmd.Context(), request); err != nil {
							return err
						}
						if sent += request.Items; sent < estate.Entities() {
							progress.show(fmt.Sprintf("%d of %d entities", sent, estate.Entities()))
						}
					}
					return nil
				}
				if err := report(); err != nil {
					return err
				}
				fmt.Fprintf(cmd.OutOrStdout(), "Sent %d hosts, %d entities in all, to %s.\n", estate.Hosts, estate.Entities(), to.endpoint)
				if once {
					return nil
				}
				return repeat(cmd.Context(), heartbeat, report)
			})
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&estate.Hosts, "hosts", 60, "number of hosts; each makes about five entities")
	flags.DurationVar(&estate.Interval, "interval", time.Minute, "reporting interval that the events declare")
	flags.DurationVar(&heartbeat, "heartbeat", 6*time.Second, "time between two reports")
	flags.Uint64Var(&estate.Seed, "seed", 1, "seed of the simulation")
	flags.BoolVar(&once, "once", false, "send one report and stop")
	return cmd
}
