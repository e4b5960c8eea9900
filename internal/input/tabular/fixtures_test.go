package tabular

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func saved(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// loadText takes the content of the label file for src.Labels.
// It also checks that a file holds the cells as memory does.
func loadText(t testing.TB, content string, src Source) (*Set, error) {
	if src.Data = saved(t, content); src.Labels != "" {
		src.Labels = saved(t, src.Labels)
	}
	return loadBothWays(t, src, 1)
}

// show spells out all that training sees.
func show(set *Set) string {
	var text strings.Builder
	for j, c := range set.Table.Columns {
		if text.WriteString(c.Name); c.Categories != nil {
			fmt.Fprintf(&text, "%q", c.Categories)
		}
		fmt.Fprint(&text, set.Table.Values(j), " ")
	}
	fmt.Fprint(&text, set.Classes, set.Labels)
	return text.String()
}

func gzipped(t testing.TB, content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(content))
	must(t, err)
	must(t, w.Close())
	return packed.String()
}

func numpy[Number int16 | uint8 | float32 | float64](t testing.TB, kind, fortran, shape string,
	values ...Number) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", kind, fortran, shape)
	var order binary.ByteOrder = binary.LittleEndian
	if kind[0] == '>' {
		order = binary.BigEndian
	}
	file, err := binary.Append(append([]byte("\x93NUMPY\x01\x00"), append([]byte{byte(len(header)), 0}, header...)...),
		order, values)
	must(t, err)
	return string(file)
}

// workbook puts a CSV text on the second sheet from B3, and shows its numbers rounded.
func workbook(t testing.TB, csv string) string {
	book := excelize.NewFile()
	must(t, book.SetCellStr("Sheet1", "A1", "Read me"))
	_, err := book.NewSheet("Data")
	must(t, err)
	must(t, book.SetCellStr("Data", "A1", "A \"title\"\nof two lines"))
	rounded, err := book.NewStyle(&excelize.Style{NumFmt: 3})
	must(t, err)
	for i, line := range strings.Split(csv, "\n") {
		for j, cell := range strings.Split(line, ",") {
			at, err := excelize.CoordinatesToCellName(j+2, i+3)
			must(t, err)
			if value, err := strconv.ParseFloat(cell, 64); err == nil {
				must(t, book.SetCellFloat("Data", at, value, -1, 64))
				must(t, book.SetCellStyle("Data", at, at, rounded))
			} else if cell != "" {
				must(t, book.SetCellStr("Data", at, cell))
			}
		}
	}
	file, err := book.WriteToBuffer()
	must(t, err)
	return file.String()
}
