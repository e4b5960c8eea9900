package backgrounds

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"image"
	"os"
	"slices"

	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/parallel"
	"github.com/gridboost/gridboost/sched/farm"
)

// Set is the backgrounds as rank 0 knows them.
type Set struct {
	// All are the backgrounds that can be read. Those with a picture come first.
	All []Background
	// Digest is the SHA-256 of the header and then of all pixels, in hexadecimal.
	Digest string
	// kept counts the pixels of files that All holds.
	kept int64
}

// Reading describes a call of Read.
type Reading struct {
	Places []farm.Place
	// Room is the memory in which rank 0 may keep the pictures of files.
	Room int64
	// Header gives what the digest starts with.
	Header func([]Background) ([]byte, error)
	// Check gets the error of each background, which is nil if it can be read. Its own error ends the reading.
	Check func(errs []error) error
}

// Read has the workers decode all files, in a farm.App's Load whose Convert is this package's.
// Backgrounds with a picture must come first. The set takes over the list.
func Read(all []Background, r Reading) (*Set, error) {
	s := &Set{All: all}
	errs, err := s.hash(r)
	if err == nil {
		err = r.Check(errs)
	}
	if err != nil || errors.Join(errs...) == nil {
		return s, err
	}
	// The header has changed, so the digest must be made again.
	s.All = nil
	for i, b := range all {
		if errs[i] == nil {
			s.All = append(s.All, b)
		}
	}
	if errs, err = s.hash(r); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return nil, farm.InputError{Err: errs[i]}
	}
	return s, nil
}

// Catalog is what the other ranks need to know.
func (s *Set) Catalog() Catalog { return newCatalog(s.All) }

// hash sets the digest, and returns the error of each background.
func (s *Set) hash(r Reading) ([]error, error) {
	header, err := r.Header(s.All)
	if err != nil {
		return nil, err
	}
	digest, errs, next := sha256.New(), make([]error, len(s.All)), 0
	digest.Write(header)
	for ; next < len(s.All) && s.All[next].Picture != nil; next++ {
		for row := range rows(s.All[next].Picture) {
			digest.Write(row)
		}
	}
	threads := r.Places[len(r.Places)-1].Threads // The last rank always works.
	inputs := func(yield func([]byte, error) bool) {
		for next < len(s.All) {
			count := batchLen(len(s.All)-next, threads, func(i int) int { return area(s.All[next+i].Size) })
			input := s.pack(next, count, r.Places[0].Threads, errs)
			if next += count; len(input) > 0 && !yield(input, nil) {
				return
			}
		}
	}
	room := r.Room - s.kept
	if next < len(s.All) {
		err = r.Places[0].Map(inputs, func(output []byte) error {
			s.take(output, digest, &room, errs)
			return nil
		})
	}
	s.Digest = fmt.Sprintf("%x", digest.Sum(nil))
	return errs, err
}

// pack reads some files, and returns them as an input of Convert.
func (s *Set) pack(first, count, threads int, errs []error) []byte {
	files, total := make([][]byte, count), 0
	parallel.For(threads, count, func(_, i int) {
		b := &s.All[first+i]
		file, err := os.ReadFile(b.Path)
		files[i], errs[first+i] = file, infile.Error(b.Path, err)
		b.length, b.sum = len(file), sha256.Sum256(file)
	})
	for _, file := range files {
		total += len(file) + itemBytes
	}
	input := make([]byte, 0, total)
	for i, file := range files {
		if size := s.All[first+i].Size; errs[first+i] == nil {
			input = appendBytes(appendNumbers(input, first+i, size.X, size.Y), file)
		}
	}
	return input
}

// take hashes the pixels in an output of Convert, and keeps pictures until the first that finds no room.
func (s *Set) take(output reader, digest hash.Hash, room *int64, errs []error) {
	for len(output) > 0 {
		i, failure := output.number(), output.bytes()
		b := &s.All[i]
		if len(failure) > 0 {
			errs[i] = fmt.Errorf("%s: %s", b.Path, failure)
			continue
		}
		pixels := output.bytes()
		digest.Write(pixels)
		if *room -= keptBytes(b.Size); *room >= 0 {
			b.Picture, s.kept = pictureOf(slices.Clone(pixels), b.Size), s.kept+keptBytes(b.Size)
		}
	}
}

// itemBytes is enough for the numbers that go with a file or a picture in a message.
const itemBytes = 32

// Convert is a farm.App's Convert: it decodes some files for Read.
func (decode Decode) Convert(input []byte, place farm.Place) ([]byte, error) {
	type item struct {
		number  int
		size    image.Point
		file    []byte
		picture *image.Gray
		err     error
	}
	var items []item
	for r := reader(input); len(r) > 0; {
		items = append(items, item{number: r.number(), size: r.point(), file: r.bytes()})
	}
	parallel.For(place.Threads, len(items), func(_, i int) {
		items[i].picture, items[i].err = decode.sized(items[i].file, items[i].size)
	})
	total := 0
	for _, it := range items {
		if total += itemBytes; it.err == nil {
			total += area(it.size)
		}
	}
	output := make([]byte, 0, total)
	for _, it := range items {
		if output = appendNumbers(output, it.number); it.err != nil {
			output = appendBytes(output, []byte(it.err.Error()))
		} else {
			output = appendPixels(appendBytes(output, nil), it.picture)
		}
	}
	return output, nil
}

func (decode Decode) sized(file []byte, size image.Point) (*image.Gray, error) {
	if decode == nil {
		return nil, errors.New("no function to decode it is given")
	}
	picture, err := decode(file)
	if err != nil {
		return nil, err
	}
	if got := picture.Rect.Size(); got != size {
		return nil, fmt.Errorf("it has %dx%d pixels, and %dx%d are expected", got.X, got.Y, size.X, size.Y)
	}
	return picture, nil
}
