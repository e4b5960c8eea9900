package tabular

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

// readWorkbook turns a sheet into tab-separated text with a line for each row, so that titles,
// headers and cells mean what they do in a CSV file.
func (l *loader) readWorkbook(file *infile.File, name string) (text *textFile, err error) {
	defer func() {
		if cause := recover(); cause != nil { // the library trusts some indices in the file
			text, err = nil, fmt.Errorf("the workbook is damaged (%v)", cause)
		}
	}()
	book, err := openWorkbook(file)
	if err != nil {
		return nil, err
	}
	defer book.Close()
	names := book.GetSheetList()
	number, err := strconv.Atoi(name)
	if err == nil && !slices.Contains(names, name) && number >= 1 && number <= len(names) {
		name = names[number-1]
	}
	if name == "" {
		name = l.chooseSheet(book, names)
	} else if !slices.Contains(names, name) {
		return nil, fmt.Errorf("--sheet: there is no sheet %q; the sheets are %s", name, list(names))
	}
	return l.sheetAsText(book, name, unpackLimit(file))
}

func openWorkbook(file *infile.File) (*excelize.File, error) {
	limit := unpackLimit(file)
	packed, err := file.Head(limit)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return nil, fmt.Errorf("the workbook is truncated or damaged (%w)", err)
	}
	left, isWorkbook := uint64(limit), false
	for _, part := range archive.File {
		if part.UncompressedSize64 > left {
			return nil, errBomb
		}
		left -= part.UncompressedSize64
		isWorkbook = isWorkbook || strings.HasSuffix(part.Name, "workbook.xml")
	}
	if !isWorkbook {
		return nil, errors.New("it is a zip archive, but no xlsx workbook; unzip it, or save it as xlsx or CSV")
	}
	book, err := excelize.OpenReader(bytes.NewReader(packed), excelize.Options{UnzipSizeLimit: limit})
	if err != nil {
		return nil, fmt.Errorf("the workbook is damaged (%w)", err)
	}
	return book, nil
}

// chooseSheet takes the first visible sheet that has a column that is asked for, or else any cells.
func (l *loader) chooseSheet(book *excelize.File, names []string) string {
	asked := map[string]bool{}
	for name := range l.kinds {
		asked[strings.ToLower(name)] = true
	}
	var filled, named []string
	for _, name := range names {
		if visible, err := book.GetSheetVisible(name); err != nil || !visible {
			continue
		}
		var hasCells, hasName bool
		_ = eachRow(book, name, func(row int, cells []string) bool { // damage shows if the sheet is chosen
			hasCells = hasCells || len(cells) > 0
			hasName = len(cells) > 1 &&
				slices.ContainsFunc(cleanAll(cells), func(cell string) bool { return asked[strings.ToLower(cell)] })
			return !hasName && row < sampleLines
		})
		if hasCells {
			filled = append(filled, name)
		}
		if hasName {
			named = append(named, name)
		}
	}
	chosen := slices.Concat(named, filled, names, []string{""})[0]
	if len(filled) > 1 {
		l.warn("of the sheets %s, %q is read (--sheet says otherwise)", list(filled), chosen)
	}
	return chosen
}

// eachRow visits rows while visit returns true. Numbers come as stored, not as shown.
func eachRow(book *excelize.File, sheet string, visit func(row int, cells []string) bool) error {
	rows, err := book.Rows(sheet)
	if err != nil {
		return err
	}
	defer rows.Close()
	for row := 1; rows.Next(); row++ {
		if row > excelize.TotalRows {
			return excelize.ErrMaxRows
		}
		cells, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil || !visit(row, cells) {
			return err
		}
	}
	return rows.Error()
}
