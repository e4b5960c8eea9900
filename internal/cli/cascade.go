package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func (p *process) cascadeCommand() *cobra.Command {
	return &cobra.Command{Use: "cascade", Hidden: true, RunE: func(*cobra.Command, []string) error { return errors.ErrUnsupported }}
}
