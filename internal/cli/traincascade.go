package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func (p *process) traincascadeCommand() *cobra.Command {
	return &cobra.Command{Use: "traincascade", Hidden: true, RunE: func(*cobra.Command, []string) error { return errors.ErrUnsupported }}
}
