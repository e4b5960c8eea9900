package annotated

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

// The splits of a data set that are held out from training.
const validationSplit, testSplit = "val", "test"

var splitName = regexp.MustCompile(
	`(?i)^(?:.*[-_ ])?(?:(val|valid|validation|eval)|(test|testing))[-_ ]?(?:\d*|set|data|dev|images)$`)

// splitNamed returns the held-out split that a name such as "val2017" stands for, or "".
func splitNamed(name string) string {
	switch match := splitName.FindStringSubmatch(name); {
	case match == nil || strings.HasPrefix(strings.ToLower(name), "train"):
		return ""
	case match[1] != "":
		return validationSplit
	}
	return testSplit
}

// chooseSplit keeps the photos to train on, or for scenes those that were held out. It leaves out none of the crops,
// nor of the photos that a file names without giving their split, and only warns of those.
func (r *reader) chooseSplit(path string, photos []*photo) []*photo {
	mayChoose := slices.ContainsFunc(photos, func(p *photo) bool { return p.split != "" })
	source := "its column of splits"
	if !mayChoose {
		if source = markSplitsByFolder(photos); source == "" && infile.IsFolder(path) {
			source = r.markSplitsByList(path, photos)
		}
		mayChoose = infile.IsFolder(path) && !slices.ContainsFunc(photos, func(p *photo) bool { return p.isCrop })
	}
	of := func(split string) []*photo {
		return slices.DeleteFunc(slices.Clone(photos), func(p *photo) bool { return p.split != split })
	}
	kept := of("")
	if len(kept) == len(photos) {
		return photos
	}
	heldOut := fmt.Sprintf("%s: %s holds out some of its images", path, source)
	if r.forScenes {
		if kept = of(validationSplit); len(kept) == 0 {
			kept = of(testSplit)
		}
	}
	switch {
	case len(kept) == len(photos):
	case !mayChoose || len(kept) == 0:
		r.warn(Doubtful, fmt.Errorf("%s as a validation or test split, but all are used", heldOut))
		return photos
	case r.forScenes:
		r.warn(Doubtful, fmt.Errorf("%s, so only the %s split is evaluated", heldOut, kept[0].split))
	default:
		r.warn(Doubtful, fmt.Errorf("%s as a validation or test split, and those are left out", heldOut))
	}
	return kept
}

// markSplitsByFolder goes by the folders in which the photos' paths differ. It returns one that is held out, or "".
func markSplitsByFolder(photos []*photo) (source string) {
	byFolder := map[string][]*photo{}
	for _, p := range photos {
		if p.err == nil {
			byFolder[filepath.Dir(p.path)] = append(byFolder[filepath.Dir(p.path)], p)
		}
	}
	folders, common := slices.Sorted(maps.Keys(byFolder)), ""
	for _, folder := range folders {
		folder = absolute(folder)
		for common = cmp.Or(common, folder); common != "/" && !strings.HasPrefix(folder+"/", common+"/"); {
			common = filepath.Dir(common)
		}
	}
	for _, folder := range folders {
		for name := range strings.SplitSeq(strings.TrimPrefix(absolute(folder), common), "/") {
			if split := splitNamed(name); split != "" {
				source = cmp.Or(source, "the folder "+folder)
				for _, p := range byFolder[folder] {
					p.split = split
				}
			}
		}
	}
	return source
}

// markSplitsByList goes by VOC's ImageSets and Darknet's lists. It returns one that holds out a photo, or "".
func (r *reader) markSplitsByList(input string, photos []*photo) (source string) {
	byFolder := map[string]map[string]string{}
	for _, p := range photos {
		folder := filepath.Dir(p.path)
		if byFolder[folder] == nil {
			byFolder[folder] = r.heldOutLists(input, folder, filepath.Join(folder, ".."))
		}
		lists, stem := byFolder[folder], stemOf(p.path)
		if list := cmp.Or(lists[stem], lists[filepath.Join(filepath.Base(absolute(folder)), stem)]); list != "" {
			p.split, source = splitNamed(stemOf(list)), cmp.Or(source, list)
		}
	}
	return source
}

// heldOutLists maps the stems of held-out images to the lists in the folders that name them. A stem keeps
// the last folder that its list gives it, as each split may number its images from 1.
func (r *reader) heldOutLists(folders ...string) map[string]string {
	lists := map[string]string{}
	for _, folder := range slices.Compact(folders) {
		for _, below := range []string{".", "ImageSets", "ImageSets/Main"} {
			for _, name := range []string{"val.txt", "valid.txt", "validation.txt", "test.txt"} {
				path := filepath.Join(folder, below, name)
				if !isFile(path) {
					continue
				}
				text, err := r.text(path)
				if err != nil {
					r.warn(Doubtful, err)
				}
				for _, l := range splitLines(text) {
					parent, name := filepath.Split(strings.ReplaceAll(l.Text, `\`, "/"))
					if gray.HasImageExtension(name) {
						name = withoutExtension(name)
					}
					lists[filepath.Join(filepath.Base(parent), name)] = path
				}
			}
		}
	}
	return lists
}
