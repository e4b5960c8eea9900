package annotated

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

var listExtensions = []string{".dat", ".info", ".lst", ".txt"}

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
	photos, err := r.annotationsIn(folder, top, files)
	if err != nil {
		return nil, err
	}
	if r.format != "" {
		if path := r.firstUnreadLabels(files, append(photosAt(files), photos...)); path != "" {
			r.warn(Doubtful, fmt.Errorf("%s looks like boxes too, but is not used: %s is read as %s",
				path, folder, r.format))
		}
		return photos, nil
	}
	crops := photosAt(files)
	if len(crops) == 0 {
		return nil, fmt.Errorf("%s: the folder holds neither images nor annotations in a known form: %s",
			folder, Formats)
	}
	return r.crops(crops), r.checkCropFolder(folder, files, crops)
}

// annotationsIn reads the first format that it finds among the files, and else leaves r.format empty.
func (r *reader) annotationsIn(folder string, top, files []string) ([]*photo, error) {
	documents, objects := withExtension(files, ".xml"), withExtension(files, ".json")
	if slices.ContainsFunc(documents, textMatches(vocRoot.MatchString)) {
		r.format = "Pascal VOC"
		return r.readEach(documents, r.voc), nil
	}
	if photos, err := r.yoloFolder(folder, files); len(photos) > 0 || err != nil {
		return photos, err
	}
	if sets := filter(objects, textMatches(isCOCO)); len(sets) > 0 {
		return r.readSingleSet(folder, sets)
	}
	if lists := filter(withExtension(top, listExtensions...), textMatches(isBoxList)); len(lists) > 0 {
		return r.readSingleSet(folder, lists)
	}
	if each := filter(objects, textMatches(isLabelMe)); len(each) > 0 {
		return r.readEach(each, r.labelMe), nil
	}
	sets := filter(withExtension(files, append([]string{".csv", ".tsv"}, listExtensions...)...),
		textMatches(func(text string) bool { return isBoxTable(text) || isBoxList(text) || isCommaList(text) }))
	if sets = append(sets, filter(documents, textMatches(isDlib))...); len(sets) == 0 {
		return nil, nil
	}
	photos, err := r.readSingleSet(folder, sets)
	if err == nil {
		r.warnOfUnnamed(sets[0], photos, photosAt(files))
	}
	return photos, err
}

// warnOfUnnamed tells of the images in a folder that its annotations leave out.
func (r *reader) warnOfUnnamed(annotations string, named, all []*photo) {
	known := map[string]bool{}
	for _, p := range named {
		known[absolute(p.path)] = true
	}
	for _, p := range all {
		if !known[absolute(p.path)] {
			r.warn(Unlabelled, fmt.Errorf("%s is not named in %s, and is left out", p.path, annotations))
		}
	}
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

func isCascade(path string) bool { return strings.Contains(startOf(path), "<opencv_storage") }

// readEach reads a format that has one file for each photo.
func (r *reader) readEach(paths []string, parse func(path, text string) ([]*photo, error)) (photos []*photo) {
	for _, path := range paths {
		if isCascade(path) { // It was trained into the same folder.
			continue
		}
		text, err := r.text(path)
		var found []*photo
		if err == nil {
			found, err = parse(path, text)
		}
		if err != nil {
			r.fail(Malformed, err)
		}
		photos = append(photos, found...)
	}
	return photos
}
