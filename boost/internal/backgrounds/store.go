package backgrounds

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"image"
	"os"
	"slices"

	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/parallel"
	"github.com/gridboost/gridboost/sched/farm"
)

// Store gives one rank the pictures that it needs. It serves one goroutine.
//
// It keeps pictures until its room is used up, and never replaces them: mining goes through the same ones
// again and again, so each would be dropped just before its next use.
type Store struct {
	Catalog Catalog
	Decode  Decode
	Threads int
	// Room is the memory for keeping pictures.
	Room int64
	// Fetch calls Serve on rank 0.
	Fetch func(request []byte) ([]byte, error)
	// Set is nil except on rank 0.
	Set *Set

	kept      map[int]*image.Gray
	keptBytes int64
	// latest is the last picture that was loaded, in which the next chunk of work often goes on.
	latest       *image.Gray
	latestNumber int
}

// Each calls use with the numbered backgrounds and their pictures, a batch at a time. The batch starts at
// numbers[first]. With keep, the pictures are likely to be wanted again.
func (s *Store) Each(numbers []int, keep bool, use func(first int, batch []Background) error) error {
	for first := 0; first < len(numbers); {
		rest := numbers[first:]
		rest = rest[:batchLen(len(rest), s.Threads, func(i int) int {
			r := s.Catalog.record(rest[i])
			return area(r.point())
		})]
		batch, err := s.load(rest)
		if err != nil {
			return err
		}
		for i := 0; keep && i < len(rest); i++ {
			s.keep(rest[i], batch[i].Picture)
		}
		s.latest, s.latestNumber = batch[len(rest)-1].Picture, rest[len(rest)-1]
		if err := use(first, batch); err != nil {
			return err
		}
		first += len(rest)
	}
	return nil
}

func (s *Store) held(number int) *image.Gray {
	if s.Set != nil && s.Set.All[number].Picture != nil {
		return s.Set.All[number].Picture
	}
	return s.kept[number]
}

func (s *Store) keep(number int, picture *image.Gray) {
	room, bytes := s.Room-s.keptBytes, keptBytes(picture.Rect.Size())
	if s.Set != nil {
		room -= s.Set.kept
	}
	if s.held(number) != nil || bytes > room {
		return
	}
	if s.kept == nil {
		s.kept = map[int]*image.Gray{}
	}
	s.kept[number], s.keptBytes = picture, s.keptBytes+bytes
}

func (s *Store) load(numbers []int) ([]Background, error) {
	batch, contents := make([]Background, len(numbers)), make([][]byte, len(numbers))
	var missing []int // indexes of the batch
	for i, number := range numbers {
		batch[i] = s.Catalog.at(number)
		if batch[i].Picture = s.held(number); number == s.latestNumber {
			batch[i].Picture = cmp.Or(batch[i].Picture, s.latest)
		}
		if batch[i].Picture == nil {
			missing = append(missing, i)
		}
	}
	parallel.For(s.Threads, len(missing), func(_, k int) { contents[missing[k]] = batch[missing[k]].ownCopy() })
	unseen := slices.DeleteFunc(slices.Clone(missing), func(i int) bool { return contents[i] != nil })
	for len(unseen) > 0 {
		var request []byte
		for _, i := range unseen {
			request = appendNumbers(request, numbers[i])
		}
		reply, err := s.Fetch(request)
		if err != nil {
			return nil, err
		}
		for r := reader(reply); len(r) > 0; unseen = unseen[1:] {
			b, content := &batch[unseen[0]], r.bytes()
			if contents[unseen[0]] = content; b.Path != "" && sha256.Sum256(content) != b.sum {
				return nil, b.changed()
			}
		}
	}
	errs := make([]error, len(missing))
	parallel.For(s.Threads, len(missing), func(_, k int) {
		if b, content := &batch[missing[k]], contents[missing[k]]; b.Path == "" {
			b.Picture = pictureOf(slices.Clone(content), b.Size)
		} else {
			b.Picture, errs[k] = s.Decode.sized(content, b.Size)
			errs[k] = infile.Error(b.Path, errs[k])
		}
	})
	return batch, cmp.Or(errs...)
}

// ownCopy returns the file if this rank sees the same one as rank 0 did, and otherwise nil.
func (b *Background) ownCopy() []byte {
	if b.Path == "" {
		return nil
	}
	// Another host may have anything at that path, such as a pipe or a huge file.
	if info, err := os.Stat(b.Path); err != nil || !info.Mode().IsRegular() || info.Size() != int64(b.length) {
		return nil
	}
	if file, err := os.ReadFile(b.Path); err == nil && sha256.Sum256(file) == b.sum {
		return file
	}
	return nil
}

func (b *Background) changed() error {
	return farm.InputError{Err: fmt.Errorf("%s: the background has changed since training began", b.Path)}
}

// Serve answers a Store's request with the first of the backgrounds that it names: their files, or the pixels
// of those without one. It is safe for concurrent use.
func (s *Set) Serve(request []byte) (reply []byte, err error) {
	// The master passes no other messages meanwhile, so it opens only a few files for one reply.
	const replyBytes, replyFiles = 1 << 20, 256
	for r, files := reader(request), 0; len(r) > 0 && len(reply) < replyBytes && files < replyFiles; {
		b := &s.All[r.number()]
		if b.Path == "" {
			reply = appendPixels(reply, b.Picture)
			continue
		}
		file, err := os.ReadFile(b.Path)
		if err != nil {
			cause := infile.Error(b.Path, err)
			return nil, farm.InputError{Err: fmt.Errorf("%w; backgrounds must stay in place during training", cause)}
		}
		reply, files = appendBytes(reply, file), files+1
	}
	return reply, nil
}
