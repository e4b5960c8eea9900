package report

import (
	"bytes"
	_ "embed" // for the page
	"encoding/base64"
	"fmt"
	"html/template"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/sys/safefile"
)

//go:embed page.html
var pageTemplate string

// signature marks a page that a later report may replace.
const signature = `<meta name="generator" content="gridboost report">`

// File is one of a report's files.
type File struct {
	Path    string
	Content []byte
}

// figure is a chart in the page. As an image it can run nothing, whatever text it holds.
type figure struct {
	Name, Title, Caption string
	Image                template.URL
}

// Files renders the report, page first. An out that ends in .html gets the page alone; any other is a folder.
func (r *Report) Files(out string) (files []File, err error) {
	alone := slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(out)))
	add := func(name string, render func() ([]byte, error)) {
		if !alone && err == nil {
			file := File{Path: filepath.Join(out, name)}
			file.Content, err = render()
			files = append(files, file)
		}
	}
	sections := slices.Clone(r.sections)
	for i, s := range sections {
		for _, c := range s.charts {
			svg, err := c.svg()
			if err != nil {
				return nil, err
			}
			image := template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg))
			sections[i].Figures = append(sections[i].Figures, figure{c.name, c.Title.Text, c.caption, image})
			add(c.name+".svg", func() ([]byte, error) { return svg, nil })
			add(c.name+".pdf", c.pdf)
		}
	}
	add("summary.csv", r.summaryCSV().csv)
	add("runs.csv", r.runsCSV().csv)
	add("workers.csv", r.workersCSV().csv)
	add("rounds.csv", r.roundsCSV().csv)
	if err != nil {
		return nil, err
	}
	if !alone {
		out = filepath.Join(out, "index.html")
	}
	var page bytes.Buffer
	err = template.Must(template.New("page").Parse(pageTemplate)).Execute(&page, struct {
		*Report
		Facts    []fact
		Sections []section
		Alone    bool
	}{r, r.facts(), sections, alone})
	return append([]File{{out, page.Bytes()}}, files...), err
}

// Prepare makes the files' folder, and makes sure that they would replace nothing but an earlier report.
func Prepare(files []File) error {
	page := files[0].Path
	if err := os.MkdirAll(filepath.Dir(page), 0o777); err != nil {
		return err
	}
	if err := safefile.Check(page); err != nil {
		return err
	}
	earlier, _ := os.ReadFile(page) // Usually there is no earlier page.
	for _, file := range files {
		if _, err := os.Lstat(file.Path); err == nil && !bytes.Contains(earlier, []byte(signature)) {
			return fmt.Errorf("%s exists and is not part of a report: move it, or write the report elsewhere",
				file.Path)
		}
	}
	return nil
}
