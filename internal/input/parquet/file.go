// Package parquet reads the flat columns of Parquet files one at a time, as numbers or as the text that pandas would
// write to CSV. docs/tables.md describes what is read.
//
// parquet-go decodes the metadata and the values. Its reader of pages is not used, because it allocates whatever size
// a damaged file states, and running out of memory cannot be recovered from.
package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/format"
)

const (
	magic, encryptedMagic = "PAR1", "PARE"
	// A file may always unpack to uncheckedBytes. Beyond that, its pages and texts may be pageInflation times its
	// size, and its cells, which dictionaries and runs make very small, cellInflation times.
	uncheckedBytes, pageInflation, cellInflation = 64 << 20, 1000, 100_000
)

var (
	errEncrypted = errors.New("the Parquet file is encrypted; save it without encryption")
	errBomb      = errors.New("the Parquet file would unpack to far more than real tables do, " +
		"or is damaged; if it is right, save it without compression or dictionaries")
)

func damaged(cause any) error {
	return fmt.Errorf("the Parquet file is truncated or damaged (%v)", cause)
}

// recoverDamage is deferred wherever parquet-go decodes, as it trusts some lengths in the file.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(cause)
	}
}

// HasMagic reports whether the first bytes of a file, of which there should be some dozens, are Parquet's.
// A text that happens to start with the same letters is not.
func HasMagic(start []byte) bool {
	isControl := func(b byte) bool { return b < '\t' || b > '\r' && b < 0x1a }
	return (bytes.HasPrefix(start, []byte(magic)) || bytes.HasPrefix(start, []byte(encryptedMagic))) &&
		slices.ContainsFunc(start, isControl)
}

// File is one Parquet file. It is safe for concurrent use.
type File struct {
	Rows    int
	Columns []*Column
	// Groups has the number of rows in each row group.
	Groups []int

	stored io.ReaderAt
	size   int64
}

// Column is a column at the top of a file's schema, or one that its metadata or its folder stands for.
type Column struct {
	// Name is empty for an index of pandas that has none.
	Name string
	// Index says that the column is a level of pandas' index.
	Index bool
	// Unreadable says why the column cannot be read, if it cannot.
	Unreadable error

	cellType
	optional bool
	chunks   []chunk // by row group
	// A column that is not stored is a range, or has the same text in every row.
	indexRange *indexRange
	constant   string
}

// chunk is the pages of one column in one row group.
type chunk struct {
	offset, size, unpacked int64
	codec                  format.CompressionCodec
}

// Open reads a file's metadata.
func Open(stored io.ReaderAt, size int64) (f *File, err error) {
	defer recoverDamage(&err)
	meta, err := readFooter(stored, size)
	if err != nil {
		return nil, err
	}
	f = &File{stored: stored, size: size}
	leaves := f.readSchema(meta.Schema)
	rows, unpacked := 0.0, 0.0
	for _, group := range meta.RowGroups {
		if group.NumRows < 0 || len(group.Columns) != leaves[len(f.Columns)] {
			return nil, damaged("a row group does not fit the schema")
		}
		f.Groups, rows = append(f.Groups, int(group.NumRows)), rows+float64(group.NumRows)
		for j, c := range f.Columns {
			if c.Unreadable != nil {
				continue
			}
			if err := c.addChunk(&group.Columns[leaves[j]], size); err != nil {
				return nil, err
			}
			unpacked += float64(c.chunks[len(c.chunks)-1].unpacked)
		}
	}
	if rows != float64(meta.NumRows) {
		return nil, damaged("the row groups do not add up")
	}
	if f.exceeds(unpacked, pageInflation) || f.exceeds(8*rows*float64(max(1, len(f.Columns))), cellInflation) {
		return nil, errBomb
	}
	f.Rows = int(rows)
	f.markIndex(meta.KeyValueMetadata)
	return f, nil
}

func (f *File) exceeds(size, inflation float64) bool {
	return size > math.Max(uncheckedBytes, inflation*float64(f.size))
}

func readFooter(stored io.ReaderAt, size int64) (*format.FileMetaData, error) {
	var end [8]byte
	if size < int64(len(magic)+len(end)) {
		return nil, damaged("it is too short")
	}
	if _, err := stored.ReadAt(end[:], size-8); err != nil {
		return nil, err
	}
	length := int64(binary.LittleEndian.Uint32(end[:]))
	if string(end[4:]) == encryptedMagic {
		return nil, errEncrypted
	} else if string(end[4:]) != magic || length > size-8 {
		return nil, damaged("it does not end in a footer")
	}
	footer, meta := make([]byte, length), new(format.FileMetaData)
	if _, err := stored.ReadAt(footer, size-8-length); err != nil {
		return nil, err
	}
	if _, err := decodeThrift(footer, meta); err != nil {
		return nil, damaged(err)
	}
	if meta.EncryptionAlgorithm.Value != nil {
		return nil, errEncrypted
	}
	return meta, nil
}

// readSchema makes the columns from a tree in preorder. It returns the number of leaves before each column, and in all.
func (f *File) readSchema(schema []format.SchemaElement) (leaves []int) {
	leaves = []int{0}
	next := 1
	for range schema[0].NumChildren.V {
		top, count := &schema[next], leaves[len(leaves)-1]
		for pending := 1; pending > 0; next++ {
			children := int(max(0, schema[next].NumChildren.V))
			if pending += children - 1; children == 0 && schema[next].Type.Valid {
				count++
			}
		}
		c := &Column{Name: top.Name, optional: top.RepetitionType.V == format.Optional}
		if top.NumChildren.V > 0 || !top.Type.Valid || top.RepetitionType.V == format.Repeated {
			c.Unreadable = errors.New("it is nested: a list, a map or a struct")
		} else {
			c.cellType, c.Unreadable = typeOf(top)
		}
		f.Columns, leaves = append(f.Columns, c), append(leaves, count)
	}
	return leaves
}

func (c *Column) addChunk(stored *format.ColumnChunk, fileSize int64) error {
	meta := &stored.MetaData
	k := chunk{meta.DataPageOffset, meta.TotalCompressedSize, meta.TotalUncompressedSize, meta.Codec}
	if meta.DictionaryPageOffset > 0 {
		k.offset = meta.DictionaryPageOffset
	}
	if stored.FilePath != "" {
		return errors.New("it only lists other Parquet files; give their folder")
	} else if min(k.offset, k.size, k.unpacked) < 0 || k.size > fileSize-k.offset {
		return damaged("a column lies outside the file")
	}
	c.chunks = append(c.chunks, k)
	return nil
}

// Numbers fills a slice with a numeric column's cells in a row group, with NaN for null.
func (f *File) Numbers(c *Column, group int, into []float64) error {
	return readCells(f, c, group, into, math.NaN(), c.number)
}

// texts is Numbers for any column, with "" for null and NaN.
func (f *File) texts(c *Column, group int, into []string) error {
	err := readCells(f, c, group, into, "", c.text)
	size := 0.0
	for _, text := range into {
		size += float64(len(text))
	}
	if err == nil && f.exceeds(size, pageInflation) {
		return errBomb
	}
	return err
}
