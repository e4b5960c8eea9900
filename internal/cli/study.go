package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func (p *process) studyCommand() *cobra.Command {
	return &cobra.Command{Use: "study", Hidden: true, RunE: func(*cobra.Command, []string) error { return errors.ErrUnsupported }}
}
