package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gridboost/gridboost/internal/experiment/report"
	"github.com/gridboost/gridboost/internal/sys/safefile"
)

func (p *process) reportCommand() *cobra.Command {
	var out string
	var weak bool
	command := &cobra.Command{
		Use:   "report RUN.json|STUDY... --out DIR|FILE.html",
		Short: "Draw runs or studies as a web page, with SVG, PDF and CSV",
		Long: `Report reads the records that train --report writes, and the folders of study. It names the largest
loss of time, and what to try. Runs with the same settings count as repeats, and must have made the
same model. Several studies are laid side by side, and never pooled. The page needs no other file.`,
		Example: `  gridboost report run.json --out run.html
  gridboost report cluster-a cluster-b --out figures`,
		RunE: p.alone(func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 || out == "" {
				return badInput(errors.New("give records or studies, and --out, as in: report run.json --out run.html"))
			}
			return p.writeReport(paths, out, weak)
		}),
	}
	command.Flags().StringVar(&out, "out", "",
		"a `folder` for the page, charts and tables, or a .html file for the page alone")
	command.Flags().BoolVar(&weak, "weak", false, "the runs are weak scaling (a study knows that itself)")
	return command
}

// writeReport prints the page's path.
func (p *process) writeReport(paths []string, out string, weak bool) error {
	input, err := report.Load(paths, weak)
	if err != nil {
		return badInput(err)
	}
	r := report.New(input)
	files, err := r.Files(out)
	if err != nil {
		return badInput(err)
	}
	if err := report.Prepare(files); err != nil {
		return badInput(err)
	}
	for _, file := range files {
		if err := safefile.WriteBytes(file.Path, file.Content); err != nil {
			return err
		}
	}
	for _, finding := range r.Findings {
		p.notice(finding)
	}
	p.warn(r.Warnings...)
	fmt.Fprintln(p.stdout, files[0].Path)
	return nil
}
