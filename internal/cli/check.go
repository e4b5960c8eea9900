package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func (p *process) checkCommand() *cobra.Command {
	return &cobra.Command{Use: "check", Hidden: true, RunE: func(*cobra.Command, []string) error { return errors.ErrUnsupported }}
}
