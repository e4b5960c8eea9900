package imageset

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/input/labelset"
	"github.com/gridboost/gridboost/internal/input/ndarray"
	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/safefile"
)

var (
	defaultWindow = image.Pt(24, 24)
	digitRun      = regexp.MustCompile(`\d+`)
)

func loadFolderPair(src Source) (*Set, error) {
	positives, err := gray.List(src.Pos)
	if err != nil {
		return nil, err
	}
	negatives, err := gray.List(src.Neg)
	if err != nil {
		return nil, err
	}
	if contains(src.Pos, src.Neg) || contains(src.Neg, src.Pos) {
		return nil, fmt.Errorf("the folders %s and %s overlap, so some images would be in both classes",
			src.Pos, src.Neg)
	}
	chosen := labelset.All(len(positives) + len(negatives))
	chosen.Classes = src.pairClasses()
	chosen.Positive = make([]bool, len(chosen.Kept))
	for i := range positives {
		chosen.Positive[i] = true
	}
	return loadImageFiles(slices.Concat(positives, negatives), chosen, src)
}

// contains reports whether inner is the folder outer or lies below it.
func contains(outer, inner string) bool {
	return strings.HasPrefix(safefile.Canonical(inner)+"/", safefile.Canonical(outer)+"/")
}

func loadFolder(src Source) (*Set, error) {
	paths, err := gray.List(src.Data)
	if err != nil {
		return nil, err
	}
	chosen, err := selectInFolder(src, paths)
	if err != nil {
		return nil, err
	}
	return loadImageFiles(paths, chosen, src)
}

func selectInFolder(src Source, paths []string) (labelset.Selection, error) {
	if src.IgnoreLabels {
		return labelset.All(len(paths)), nil
	}
	labels := make([]string, len(paths)) // empty for an image outside any subfolder
	for i, path := range paths {
		relative, err := filepath.Rel(src.Data, path)
		if err != nil {
			return labelset.Selection{}, err
		}
		if subfolder, _, ok := strings.Cut(relative, string(filepath.Separator)); ok {
			labels[i] = subfolder
		}
	}
	subfolders := slices.DeleteFunc(labelset.Distinct(labels), func(label string) bool { return label == "" })
	isNamed := func(class string) bool { return slices.Contains(subfolders, labelset.Match(class, subfolders)) }
	labelled := len(subfolders) > 1 || src.Labels == "" && (isNamed(src.Positive) || isNamed(src.Negative))
	misspelled := slices.IndexFunc(subfolders, func(name string) bool { return !utf8.ValidString(name) })
	switch loose := slices.Index(labels, ""); {
	case labelled && src.Labels != "":
		return labelset.Selection{}, fmt.Errorf("%s: its subfolders give the classes, so leave out --labels", src.Data)
	case labelled && loose >= 0:
		return labelset.Selection{}, fmt.Errorf("%s has no class: move it into one of the subfolders beside it",
			paths[loose])
	case labelled && misspelled >= 0:
		return labelset.Selection{}, fmt.Errorf("%s: the name of the class folder %q is not UTF-8; "+
			"rename it, as with: convmv -f latin1 -t utf8 --notest -r FOLDER", src.Data, subfolders[misspelled])
	case labelled:
		chosen, err := labelset.TwoClasses(labels, src.Positive, src.Negative)
		return chosen, infile.Error(src.Data, err)
	case src.Labels != "":
		if err := checkObviousOrder(paths); err != nil {
			return labelset.Selection{}, err
		}
	}
	return src.selectByLabelFile(len(paths))
}

// checkObviousOrder refuses names like 2.png and 10.png, which a label file
// could list either way round.
func checkObviousOrder(paths []string) error {
	padded := func(path string) string {
		return digitRun.ReplaceAllStringFunc(path, func(digits string) string { return fmt.Sprintf("%032s", digits) })
	}
	for i := 1; i < len(paths); i++ {
		if padded(paths[i-1]) > padded(paths[i]) {
			return fmt.Errorf("%s sorts before %s as text but not by number, so the order of the labels is unclear; "+
				"pad the numbers with zeros, or use a subfolder for each class", paths[i-1], paths[i])
		}
	}
	return nil
}

func loadImageFiles(paths []string, chosen labelset.Selection, src Source) (*Set, error) {
	window := src.window()
	set := newSet(chosen, window, func(index int) string { return paths[index] })
	var err error
	if window == (image.Point{}) {
		if window, err = sharedSize(set.IDs); err != nil {
			return nil, err
		}
		set.Width, set.Height = window.X, window.Y
	}
	if set.Pixels, err = set.allocate(window.X * window.Y); err != nil {
		return nil, infile.Error(filepath.Dir(paths[0]), err)
	}
	for i, path := range set.IDs {
		if err := src.checkMemory(path); err != nil {
			return nil, err
		}
		crop, err := gray.Load(path)
		if err != nil {
			return nil, err
		}
		gray.NewResizer(crop.Rect.Size(), window).Resize(set.Image(i), crop.Pix, crop.Stride)
	}
	byClass := map[bool][]string{} // Each class may come from another camera.
	for i, path := range set.IDs {
		positive := set.Positive != nil && set.Positive[i]
		byClass[positive] = append(byClass[positive], path)
	}
	if set.Warnings = gray.DepthWarnings(byClass[true]); set.Warnings == nil {
		set.Warnings = gray.DepthWarnings(byClass[false])
	}
	return set, nil
}

// checkMemory refuses an image by its header, if decoding it would go beyond the budget.
func (src Source) checkMemory(path string) error {
	if src.Memory == 0 {
		return nil
	}
	header, err := gray.LoadHeader(path)
	if need := header.DecodingBytes(); err == nil && need > src.Memory {
		return fmt.Errorf("%s: decoding its %dx%d pixels needs %v of memory, and --memory is %v",
			path, header.Size().X, header.Size().Y, host.Bytes(need), host.Bytes(src.Memory))
	}
	return err
}

func sharedSize(paths []string) (image.Point, error) {
	var shared image.Point
	for i, path := range paths {
		header, err := gray.LoadHeader(path)
		if err != nil {
			return shared, err
		}
		if i > 0 && header.Size() != shared {
			return defaultWindow, nil
		}
		shared = header.Size()
	}
	return shared, nil
}

func loadSingleImage(src Source, file *infile.File) (*Set, error) {
	data, err := file.ReadAll(infile.NoLimit)
	if err != nil {
		return nil, infile.Error(src.Data, err)
	}
	crop, err := gray.Decode(data)
	if errors.Is(err, gray.ErrFormat) {
		err = fmt.Errorf("%w, and %w", ndarray.ErrFormat, err)
	}
	if err != nil {
		return nil, infile.Error(src.Data, err)
	}
	chosen, err := src.selectByLabelFile(1)
	if err != nil {
		return nil, err
	}
	set := newSet(chosen, cmp.Or(src.window(), crop.Rect.Size()), func(int) string { return src.Data })
	set.Pixels, set.Warnings = gray.Resize(crop, set.size()).Pix, gray.DepthWarnings([]string{src.Data})
	return set, nil
}
