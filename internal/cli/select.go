package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func (p *process) selectCommand() *cobra.Command {
	return &cobra.Command{Use: "select", Hidden: true, RunE: func(*cobra.Command, []string) error { return errors.ErrUnsupported }}
}
