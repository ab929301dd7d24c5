// Package cli has the commands that work on a data directory, for a distribution's main.
package cli

import "github.com/spf13/cobra"

// Commands returns backup and restore.
func Commands() []*cobra.Command { return []*cobra.Command{backupCommand(), restoreCommand()} }

func dataDirFlag(command *cobra.Command, usage string) *string {
	return command.Flags().String("data-dir", "./toise-data", usage)
}
