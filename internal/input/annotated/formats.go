package annotated

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/safefile"
)

// Formats names the forms of annotations that are read, for help and messages.
const Formats = "info.dat, lines of corners, CSV, YOLO, COCO, Pascal VOC, LabelMe or dlib"

// mostListed is the most files or classes that a message offers to choose from.
const mostListed = 100

// reader turns annotations in any format into photos.
type reader struct {
	*problemLog
	images string // the user's folder of photos
	// forScenes prefers a set's held-out part, and takes in photos without boxes.
	forScenes bool
	format    string
}

// read tells the format from the content. An error means that nothing could be read.
func (r *reader) read(path string) ([]*photo, error) {
	if r.images != "" && !infile.IsFolder(r.images) {
		return nil, fmt.Errorf("--images: %s is not a folder", r.images)
	}
	if infile.IsFolder(path) {
		return r.folder(path)
	}
	if isFile(path) && gray.IsImage(path) {
		return r.imageFiles([]*photo{{path: path}}, findClassNames(filepath.Dir(path))), nil
	}
	text, err := r.text(path)
	if errors.Is(err, infile.ErrNotText) {
		return nil, fmt.Errorf("%w, nor an image, a .vec or an array", err)
	} else if err != nil {
		return nil, err
	}
	table := findBoxTable(text)
	switch start := strings.TrimSpace(text); {
	case start == "":
		return nil, fmt.Errorf("%s: the file is empty", path)
	case strings.HasPrefix(start, "<") && isDlib(text):
		return r.dlib(path, text)
	case strings.HasPrefix(start, "<"):
		return r.voc(path, text)
	case isLabelMe(text) && !isCOCO(text):
		return r.labelMe(path, text)
	case startsAsJSON.MatchString(start) || isCOCO(text):
		return r.coco(path, text)
	case yamlKey.MatchString(text):
		return r.yoloConfig(path, text)
	case table != nil:
		return r.table(path, text, table)
	}
	if documents := vocImageSet(path, text); documents != nil {
		return r.readEach(documents, r.voc), nil
	}
	return r.list(path, text)
}

func (r *reader) text(path string) (string, error) {
	r.Files = append(r.Files, path)
	return readText(path)
}

func (r *reader) crops(photos []*photo) []*photo {
	r.format = "crops"
	for _, p := range photos {
		p.isCrop, p.boxes = true, []box{{right: 1, bottom: 1, relative: true, place: p.path}}
	}
	return photos
}

func photosAt(files []string) (photos []*photo) {
	for _, path := range filter(files, gray.IsImage) {
		_ = safefile.Protect(path) // Even an image that goes unused is an input. The output's next check refuses.
		photos = append(photos, &photo{path: path})
	}
	return photos
}

func textMatches(matches func(text string) bool) func(path string) bool {
	return func(path string) bool {
		file, err := infile.Peek(path)
		if err != nil {
			return false
		}
		defer file.Close()
		text, err := file.ReadText(infile.NoLimit)
		return err == nil && matches(text)
	}
}
