package channels

import (
	"cmp"
	"encoding/binary"
	"errors"
	"image"
	"math"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/aggregate"
	"github.com/gridboost/gridboost/sched"
)

// finding is a false box, or for validation any box on a photo that is aside. A mining round's result is a list of
// them, in any order. Checkpoints store its fields as little-endian numbers.
type finding struct {
	Photo uint32
	hit
	ForValidation bool
}

const findingBytes = 19

func (f finding) append(result []byte) []byte {
	for _, word := range [...]uint32{f.Photo, math.Float32bits(f.X), math.Float32bits(f.Y), math.Float32bits(f.Step)} {
		result = binary.LittleEndian.AppendUint32(result, word)
	}
	result = append(binary.LittleEndian.AppendUint16(result, uint16(f.Score)), 0)
	if f.ForValidation {
		result[len(result)-1] = 1
	}
	return result
}

// decodeFindings returns them sorted by score.
func decodeFindings(result []byte, photos int) (findings []finding, err error) {
	for b := range slices.Chunk(result, findingBytes) {
		if len(b) < findingBytes || binary.LittleEndian.Uint32(b) >= uint32(photos) {
			return nil, errors.New("a round's negatives are damaged")
		}
		number := func(i int) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(b[4*i:])) }
		h := hit{placement{number(1), number(2), number(3)}, int16(binary.LittleEndian.Uint16(b[16:]))}
		findings = append(findings, finding{binary.LittleEndian.Uint32(b), h, b[18] == 1})
	}
	slices.SortFunc(findings, func(a, b finding) int {
		return cmp.Or(byScore(a.hit, b.hit), cmp.Compare(a.Photo, b.Photo))
	})
	return findings, nil
}

// mine runs the latest detector over some photos. Before the last pass, that includes those that are aside.
func (j *job) mine(items sched.Spans) ([]byte, error) {
	last, g := j.pass == passes-1, j.Geometry
	// A photo gives up to twice its share, as some have few false boxes.
	const mostFromOne, mostForValidation = 200, 100
	quota := min(2*j.Negatives/j.backgrounds+1, mostFromOne)
	wanted := func(number int) bool {
		p := &j.photos[number]
		return p.HasNegatives && !p.isAside || p.isAside && last
	}
	var result []byte
	err := j.eachPhoto(items, wanted, func(s *scanner, number int, packed *image.Gray) (found []byte) {
		p := &j.photos[number]
		steps := g.steps(p.Size, defaultScale)
		if len(steps) == 0 {
			return nil
		}
		var hits []hit
		planes := aggregate.NewPhoto(s.isa, packed, p.Size, steps[len(steps)-1]*float64(g.Cell))
		for _, t := range g.tiles(p.Size, steps) {
			hits = s.scan(hits, j.detector, planes, t)
		}
		if hits = best(hits); p.isAside {
			detections := j.detector.detections(hits)
			for _, h := range detections[:min(len(detections), mostForValidation+2*len(p.Objects))] {
				found = finding{uint32(number), h, true}.append(found)
			}
		}
		mayBeObject := func(h hit) bool { return !p.HasNegatives || !p.isNegative(g.boxAt(h.placement)) }
		hits = slices.DeleteFunc(hits, mayBeObject)
		for _, h := range negativeGeometry(g).suppress(hits, quota) {
			found = finding{uint32(number), h, false}.append(found)
		}
		return found
	}, func(found [][]byte) error {
		result = append(result, slices.Concat(found...)...)
		return nil
	})
	return result, err
}

// negativeGeometry suppresses only what is much alike.
func negativeGeometry(g Geometry) Geometry {
	g.Overlap = 0.75
	return g
}

// endMining lists the next examples: the worst false boxes, and before the last pass the boxes that were aside.
func (j *job) endMining(result []byte) ([]sample, error) {
	findings, err := decodeFindings(result, len(j.photos))
	var samples []sample
	for _, f := range findings {
		if !f.ForValidation && len(samples) < j.Negatives {
			samples = append(samples, sample{photo: int(f.Photo), placement: f.placement})
		}
	}
	if j.pass == passes-1 {
		samples = append(samples, j.positives(j.photos, true)...)
		if j.place.Rank == 0 {
			j.validate(findings)
		}
	}
	return samples, err
}

func (j *job) validate(findings []finding) {
	v, scenes := new(Validation), make([]Scene, len(j.photos))
	for number, p := range j.photos {
		if p.isAside {
			scenes[number] = Scene{Objects: p.Objects, Ignored: p.Ignored}
			v.Photos, v.Objects = v.Photos+1, v.Objects+len(p.Objects)
		}
	}
	for _, f := range findings {
		if s, bounds := &scenes[f.Photo], (image.Rectangle{Max: j.photos[f.Photo].Size}); f.ForValidation {
			b := j.Geometry.boxAt(f.placement).rounded().Intersect(bounds)
			s.Found = append(s.Found, Detection{b, float64(f.Score) / scoreUnit})
		}
	}
	if v.Objects == 0 {
		return
	}
	const iou = 0.5
	points, rounded := curve(scenes, iou), func(x float64) float64 { return math.Round(1000*x) / 1000 }
	chosen := balanced(points, floor)
	v.AveragePrecision = rounded(areaUnder(points))
	v.Precision, v.Recall = rounded(chosen.precision), rounded(chosen.recall)
	j.validation, j.minScore = v, rounded(chosen.score)
}
