package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func (p *process) simulateCommand() *cobra.Command {
	return &cobra.Command{Use: "simulate", Hidden: true, RunE: func(*cobra.Command, []string) error { return errors.ErrUnsupported }}
}
