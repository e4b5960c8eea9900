package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func (p *process) detectCommand() *cobra.Command {
	return &cobra.Command{Use: "detect", Hidden: true, RunE: func(*cobra.Command, []string) error { return errors.ErrUnsupported }}
}
