package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func (p *process) doctorCommand() *cobra.Command {
	return &cobra.Command{Use: "doctor", Hidden: true, RunE: func(*cobra.Command, []string) error { return errors.ErrUnsupported }}
}
