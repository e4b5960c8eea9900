package parquet

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// unsupportedError names a feature of a sound file that is not read.
type unsupportedError string

func (e unsupportedError) Error() string {
	return string(e) + " is not supported; save the file again with pandas or Arrow"
}

// page is an unpacked page of values, or a dictionary.
type page struct {
	isDictionary bool
	count        int // including nulls
	encoding     format.Encoding
	levels       []byte // the runs that say which cells are not null
	data         []byte
}

// readCells decodes a column's pages in one row group. A dictionary's values are converted only once.
func readCells[T any](f *File, c *Column, group int, into []T, null T, convert func(value) T) (err error) {
	if len(into) == 0 {
		return nil
	}
	k := c.chunks[group]
	stored := make([]byte, k.size)
	if _, err := f.stored.ReadAt(stored, k.offset); err != nil {
		return err
	}
	defer recoverDamage(&err)
	var dictionary []T
	for rows := len(into); len(into) > 0 && err == nil; {
		var p page
		switch p, stored, err = c.nextPage(&k, stored); {
		case err != nil:
		case p.count < 0 || p.count > len(into) && !p.isDictionary || p.count > max(rows, 8*len(p.data)):
			err = errors.New("a page has too many values")
		case p.isDictionary:
			dictionary, err = decodeDictionary(c, p, convert)
		default:
			err = decodePage(c, p, dictionary, into[:p.count], null, convert)
			into = into[p.count:]
		}
	}
	if _, sound := errors.AsType[unsupportedError](err); err == nil || sound {
		return err
	}
	return damaged(err)
}

// nextPage takes a page off the stored bytes of a chunk, and its size off what the chunk may unpack to.
func (c *Column) nextPage(k *chunk, stored []byte) (p page, rest []byte, err error) {
	var h format.PageHeader
	if rest, err = decodeThrift(stored, &h); err != nil {
		return p, nil, err
	}
	size := int(h.UncompressedPageSize)
	if k.unpacked -= int64(size); k.unpacked < 0 || size < 0 || int(h.CompressedPageSize) > len(rest) {
		return p, nil, errors.New("a page is larger than its column")
	}
	p.data, rest = rest[:h.CompressedPageSize:h.CompressedPageSize], rest[h.CompressedPageSize:]
	if h.CRC != 0 && uint32(h.CRC) != crc32.ChecksumIEEE(p.data) {
		return p, nil, errors.New("a page has the wrong checksum")
	}
	switch v1, v2 := h.DataPageHeader.V, h.DataPageHeaderV2.V; h.Type {
	case format.DictionaryPage:
		p.isDictionary, p.count = true, int(h.DictionaryPageHeader.V.NumValues)
		p.data, err = decompress(k.codec, p.data, size)
	case format.DataPage:
		p.count, p.encoding = int(v1.NumValues), v1.Encoding
		if c.optional && v1.DefinitionLevelEncoding == format.BitPacked {
			return p, nil, unsupportedError("the BIT_PACKED encoding")
		}
		if p.data, err = decompress(k.codec, p.data, size); err == nil && c.optional {
			end := 4 + int(binary.LittleEndian.Uint32(p.data))
			p.levels, p.data = p.data[4:end], p.data[end:]
		}
	case format.DataPageV2:
		p.count, p.encoding = int(v2.NumValues), v2.Encoding
		end := int(v2.RepetitionLevelsByteLength) + int(v2.DefinitionLevelsByteLength)
		p.levels, p.data = p.data[v2.RepetitionLevelsByteLength:end], p.data[end:]
		if !v2.IsCompressed.Valid || v2.IsCompressed.V {
			p.data, err = decompress(k.codec, p.data, size-end)
		}
	default:
		err = fmt.Errorf("a page is of type %d", h.Type)
	}
	return p, rest, err
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true))
})

// decompress never unpacks more than the size that the page states.
func decompress(codec format.CompressionCodec, packed []byte, size int) (data []byte, err error) {
	if codec == format.Uncompressed || size == 0 {
		return packed[:size], nil
	}
	data, n := make([]byte, size), 0
	switch codec {
	case format.Snappy:
		if n, err = snappy.DecodedLen(packed); n == size {
			data, err = snappy.Decode(data, packed)
		}
	case format.Gzip:
		var r io.Reader
		if r, err = gzip.NewReader(bytes.NewReader(packed)); err == nil {
			data, err = io.ReadAll(io.LimitReader(r, int64(size)+1)) // Reaching the end verifies the checksum.
			n = len(data)
		}
	case format.Brotli:
		n, err = io.ReadFull(brotli.NewReader(bytes.NewReader(packed)), data)
	case format.Zstd:
		var decoder *zstd.Decoder
		if decoder, err = zstdDecoder(); err == nil {
			data, err = decoder.DecodeAll(packed, data[:0])
			n = len(data)
		}
	case format.Lz4Raw:
		n, err = lz4.UncompressBlock(packed, data)
	default:
		return nil, unsupportedError(fmt.Sprintf("the codec %v", codec))
	}
	if err == nil && n != size {
		err = errors.New("a page unpacks to the wrong size")
	}
	return data, err
}

func decodeDictionary[T any](c *Column, p page, convert func(value) T) ([]T, error) {
	at, err := c.decodeValues(format.Plain, p.data, p.count)
	if err != nil {
		return nil, err
	}
	var dictionary []T
	for i := range p.count {
		dictionary = append(dictionary, convert(at(i)))
	}
	return dictionary, nil
}

// decodePage decodes the values to the start of the cells, and then moves them apart to make room for the nulls.
func decodePage[T any](c *Column, p page, dictionary, cells []T, null T, convert func(value) T) (err error) {
	present, levels := len(cells), []byte(nil)
	if c.optional {
		if err := checkRuns(p.levels, 1, len(cells)); err != nil {
			return err
		}
		if levels, err = (&rle.Encoding{BitWidth: 1}).DecodeLevels(nil, p.levels); err != nil {
			return err
		} else if len(levels) < len(cells) {
			return errors.New("a page has too few values")
		}
		present -= bytes.Count(levels[:len(cells)], []byte{0})
	}
	switch {
	case present == 0:
	//nolint:staticcheck // Writers of the first version of the format still use this encoding.
	case p.encoding == format.RLEDictionary || p.encoding == format.PlainDictionary:
		indices, err := decodeIndices(p.data, present)
		if err != nil {
			return err
		}
		for i := range present {
			cells[i] = dictionary[indices[i]]
		}
	default:
		at, err := c.decodeValues(p.encoding, p.data, present)
		if err != nil {
			return err
		}
		for i := range present {
			cells[i] = convert(at(i))
		}
	}
	for i := len(cells) - 1; i >= present; i-- {
		if cells[i] = null; levels[i] != 0 {
			present--
			cells[i] = cells[present]
		}
	}
	return nil
}
