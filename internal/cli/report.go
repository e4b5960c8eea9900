package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func (p *process) reportCommand() *cobra.Command {
	return &cobra.Command{Use: "report", Hidden: true, RunE: func(*cobra.Command, []string) error { return errors.ErrUnsupported }}
}

func (p *process) writeReport([]string, string, bool) error { return nil }
