package annotated

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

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
	if r.images != "" && !isFolder(r.images) {
		return nil, fmt.Errorf("--images: %s is not a folder", r.images)
	}
	if isFolder(path) {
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
	switch start := strings.TrimSpace(text); {
	case start == "":
		return nil, fmt.Errorf("%s: the file is empty", path)
	case strings.HasPrefix(start, "<"):
		return r.voc(path, text)
	case startsAsJSON.MatchString(start) || isCOCO(text):
		return r.coco(path, text)
	case yamlKey.MatchString(text):
		return r.yoloConfig(path, text)
	}
	return r.list(path, text)
}

func (r *reader) text(path string) (string, error) {
	r.Files = append(r.Files, path)
	return readText(path)
}

// folder takes images for crops only if no annotations lie among them.
func (r *reader) folder(folder string) ([]*photo, error) {
	files, err := infile.List(folder)
	if err != nil {
		return nil, err
	}
	top := filter(files, func(path string) bool { return filepath.Dir(path) == filepath.Clean(folder) })
	if configs := filter(withExtension(top, ".yaml", ".yml"), textMatches(yamlKey.MatchString)); len(configs) > 0 {
		return r.readSingleSet(folder, configs)
	}
	if documents := withExtension(files, ".xml"); slices.ContainsFunc(documents, textMatches(vocRoot.MatchString)) {
		return r.vocFiles(documents), nil
	}
	if photos, err := r.yoloFolder(folder, files); len(photos) > 0 || err != nil {
		return photos, err
	}
	if sets := filter(withExtension(files, ".json"), textMatches(isCOCO)); len(sets) > 0 {
		return r.readSingleSet(folder, sets)
	}
	if lists := filter(withExtension(top, ".dat", ".info", ".lst", ".txt"), textMatches(isBoxList)); len(lists) > 0 {
		return r.readSingleSet(folder, lists)
	}
	crops := photosAt(files)
	if len(crops) == 0 {
		return nil, fmt.Errorf("%s: the folder holds neither images nor annotations", folder)
	}
	if unread := withExtension(files, ".json", ".xml", ".csv"); len(unread) > 0 {
		r.warn(Doubtful, fmt.Errorf("%s is not COCO or Pascal VOC, so each image in %s is taken whole, as a crop",
			unread[0], folder))
	}
	return r.crops(crops), nil
}

func (r *reader) readSingleSet(folder string, files []string) ([]*photo, error) {
	if len(files) > 1 {
		return nil, fmt.Errorf("%s holds several sets of annotations; give one of %s",
			folder, plural.List(files, mostListed, ", "))
	}
	photos, err := r.read(files[0])
	r.format += ", " + filepath.Base(files[0])
	return photos, err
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
		photos = append(photos, &photo{path: path})
	}
	return photos
}

func textMatches(matches func(text string) bool) func(path string) bool {
	return func(path string) bool {
		text, err := readText(path)
		return err == nil && matches(text)
	}
}
