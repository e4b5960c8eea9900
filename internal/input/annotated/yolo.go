package annotated

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

// maxRelative is the most that a YOLO coordinate can be without being meant as pixels.
const maxRelative = 1.5

// yoloClasses is what a set says about its label files.
type yoloClasses struct {
	names map[int]string
	// keypoints says that the numbers after a box are not the corners of an outline.
	keypoints bool
	// file is where the names are from, and shift a sign that they do not go with the numbers.
	file, shift string
}

func (c *yoloClasses) numbered(number int) class {
	name, named := c.names[number]
	if !named && len(c.names) > 0 && c.shift == "" {
		c.shift = fmt.Sprintf("it has %s, but the labels use the number %d, counted from 0",
			plural.Count(len(c.names), "name"), number)
	}
	return class{name, strconv.Itoa(number)}
}

func (r *reader) warnOfShift(c *yoloClasses) {
	if c.shift != "" {
		r.warn(Doubtful, fmt.Errorf("%s: %s, so the names of the classes may be shifted", c.file, c.shift))
	}
}

// labelFileOf returns the label file of an image, or "" if it has none.
func labelFileOf(image string) string {
	beside := withoutExtension(image) + ".txt"
	return firstFile(swapFolder(beside, "images", "labels"), swapFolder(beside, "JPEGImages", "labels"), beside)
}

// swapFolder renames the last folder called from in a path. It returns "" if there is none.
func swapFolder(path, from, to string) string {
	for _, spelling := range []string{filepath.Clean(path), absolute(path)} {
		parts := strings.Split(spelling, "/")
		for i, part := range slices.Backward(parts) {
			if part == from {
				parts[i] = to
				return strings.Join(parts, "/")
			}
		}
	}
	return ""
}

// yoloFolder reads a folder of images, labels or both. It returns nothing if they are not YOLO's.
func (r *reader) yoloFolder(folder string, files []string) ([]*photo, error) {
	photos, labelOf := photosAt(files), labelFileOf
	texts := withExtension(files, ".txt")
	images := r.images
	if images == "" && len(photos) == 0 {
		images = swapFolder(folder, "labels", "images")
	}
	if infile.IsFolder(images) && len(texts) > 0 {
		elsewhere, err := infile.List(images)
		if err != nil {
			return nil, err
		}
		photos = photosAt(elsewhere)
		labelOf = func(image string) string {
			name := withoutExtension(strings.TrimPrefix(absolute(image), absolute(images))) + ".txt"
			return firstFile(filepath.Join(folder, name), filepath.Join(folder, "labels", name))
		}
	}
	switch {
	case slices.ContainsFunc(photos, func(p *photo) bool { return labelOf(p.path) != "" }):
		classes := findClassNames(folder)
		photos = r.yolo(photos, labelOf, classes)
		r.warnOfShift(classes)
		r.reportOrphans(folder, texts, photos, labelOf)
		return photos, nil
	case slices.ContainsFunc(texts, textMatches(isYOLOLabels)):
		return nil, fmt.Errorf("%s holds YOLO labels, but no image is named like one of them; "+
			"give the photos' folder as --images", folder)
	}
	return nil, nil
}

// reportOrphans finds the label files whose photo is missing.
func (r *reader) reportOrphans(folder string, texts []string, photos []*photo, labelOf func(string) string) {
	if labels := swapFolder(folder, "images", "labels"); len(texts) == 0 && infile.IsFolder(labels) {
		files, err := infile.List(labels)
		if err != nil {
			r.fail(Malformed, err)
		}
		texts = withExtension(files, ".txt")
	}
	used := map[string]bool{}
	for _, p := range photos {
		used[absolute(labelOf(p.path))] = true
	}
	for _, path := range texts {
		if !used[absolute(path)] && textMatches(isYOLOLabels)(path) {
			r.fail(MissingPhoto, fmt.Errorf("%s: no image is named like these labels", path))
		}
	}
}

func isYOLOLabels(text string) bool {
	lines := splitLines(text)
	if len(lines) == 0 {
		return false
	}
	_, err := new(yoloClasses).box(lines[0].Text)
	return err == nil
}

// imageFiles takes images for photos if any has YOLO labels, and else for crops.
func (r *reader) imageFiles(photos []*photo, classes *yoloClasses) []*photo {
	if slices.ContainsFunc(photos, func(p *photo) bool { return p.err == nil && labelFileOf(p.path) != "" }) {
		defer r.warnOfShift(classes)
		return r.yolo(photos, labelFileOf, classes)
	}
	if i := slices.IndexFunc(photos, func(p *photo) bool { return p.err == nil }); i >= 0 {
		folder := filepath.Dir(photos[i].path)
		r.warnOfLabelsNear(photos, append(labelFilesIn(folder), filesAround(folder)...))
	}
	return r.crops(photos)
}

func (r *reader) yolo(photos []*photo, labelOf func(string) string, classes *yoloClasses) []*photo {
	r.format = "YOLO"
	for _, p := range photos {
		if p.err != nil {
			continue
		}
		path := labelOf(p.path)
		if path == "" {
			r.warn(Unlabelled, fmt.Errorf("%s has no label file, so it counts as a photo without objects", p.path))
			continue
		}
		text, err := r.text(path)
		if err != nil {
			r.fail(Malformed, err)
		}
		for _, l := range splitLines(text) {
			b, err := classes.box(l.Text)
			if b.place = lineOf(path, l.Number); err != nil {
				r.fail(Malformed, at(b.place, err))
				continue
			}
			p.boxes = append(p.boxes, b)
		}
	}
	return photos
}

// box reads a class and then a centre and a size, or the corners of an outline.
func (c *yoloClasses) box(text string) (box, error) {
	fields := strings.Fields(withoutComment(text))
	if c.keypoints || len(fields) == 6 { // the sixth is a confidence or a track
		fields = fields[:min(len(fields), 5)]
	}
	if len(fields) < 5 || len(fields)%2 == 0 {
		return box{}, fmt.Errorf("expected a YOLO label, class x y width height, but found %d fields", len(fields))
	}
	index, err := parseCoordinate(fields[0])
	if err != nil || index < 0 || index != float64(int(index)) {
		return box{}, fmt.Errorf("%.40q is not the number of a class", fields[0])
	}
	n, err := parseCoordinates(fields[1:])
	if err != nil {
		return box{}, err
	}
	if slices.Max(n) > maxRelative {
		return box{}, errors.New("YOLO's coordinates are shares of the photo's size, from 0 to 1, " +
			"and these look like pixels")
	}
	b := boxAround(n)
	if len(n) == 4 {
		b = centreAndSize.box(n)
	}
	b.relative, b.class = true, c.numbered(int(index))
	return b, nil
}
