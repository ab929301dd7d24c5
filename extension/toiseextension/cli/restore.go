package cli

import (
	"archive/zip"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toise/toise/extension/toiseextension/internal/store"
)

func restoreCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "restore FILE",
		Short:   "Check a backup and unpack it into a new data directory",
		Long:    "Checks every record of a backup and unpacks it into a data directory that holds no graphs. It never overwrites any.",
		Example: "  toise-server restore --data-dir ./restored-data toise.zip",
		Args:    cobra.ExactArgs(1),
	}
	dataDir := dataDirFlag(command, "the data directory to make")
	command.RunE = func(command *cobra.Command, args []string) error {
		archive, err := zip.OpenReader(args[0])
		if err != nil {
			return fmt.Errorf("%s is not a whole backup, and nothing was restored: %w", args[0], err)
		}
		graphs, err := store.Restore(archive, *dataDir)
		if err = errors.Join(err, archive.Close()); err != nil {
			return err
		}
		_, err = fmt.Fprintf(command.OutOrStdout(), "Restored into %s: %s\n", *dataDir, strings.Join(graphs, ", "))
		return err
	}
	return command
}
