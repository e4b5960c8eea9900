package annotated

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

var yamlKey = regexp.MustCompile(`(?m)(^|\r)["']?(train|val|names)["']?\s*:(\s|$)`)

// yoloConfig is data.yaml. Its "download" script is never run.
type yoloConfig struct {
	Path             string
	Train, Val, Test yaml.Node // a path, or a list of them
	Names            yaml.Node // a list, or a map from numbers
	Count            yaml.Node `yaml:"nc"`
	KeypointShape    []int     `yaml:"kpt_shape"`
}

func decodeYOLOConfig(text string) (config yoloConfig, classes *yoloClasses, err error) {
	err = yaml.Unmarshal([]byte(text), &config)
	classes = &yoloClasses{names: map[int]string{}, keypoints: config.KeypointShape != nil}
	if err == nil && config.Names.Kind == yaml.MappingNode {
		err = config.Names.Decode(&classes.names)
	} else if err == nil {
		for i, name := range scalarsOf(config.Names) {
			classes.names[i] = name.Value
		}
	}
	if count, err := strconv.Atoi(config.Count.Value); err == nil && len(classes.names) > 0 &&
		count != len(classes.names) {
		classes.shift = fmt.Sprintf("nc is %d, but it has %s", count, plural.Count(len(classes.names), "name"))
	}
	if err != nil {
		err = errors.New(strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " "))
	}
	return config, classes, err
}

func scalarsOf(node yaml.Node) []*yaml.Node {
	switch {
	case node.Kind == yaml.AliasNode:
		return scalarsOf(*node.Alias)
	case node.Kind == yaml.ScalarNode && node.Tag != "!!null":
		return []*yaml.Node{&node}
	}
	return node.Content
}

// split picks the part to train on, or else the part that was held out.
func (c yoloConfig) split(heldOut bool) (name string, entries []*yaml.Node) {
	switch {
	case heldOut && scalarsOf(c.Val) != nil:
		return "val", scalarsOf(c.Val)
	case heldOut && scalarsOf(c.Test) != nil:
		return "test", scalarsOf(c.Test)
	}
	return "train", scalarsOf(c.Train)
}

func (r *reader) yoloConfig(path, text string) (photos []*photo, err error) {
	config, classes, err := decodeYOLOConfig(text)
	if err != nil {
		return nil, at(path, err)
	}
	split, entries := config.split(r.forScenes)
	if len(entries) == 0 {
		return nil, fmt.Errorf(`%s: "train" does not name the photos' folder`, path)
	}
	for _, entry := range entries {
		location := config.locate(path, r.images, entry.Value)
		if location == "" {
			return nil, fmt.Errorf("%s: %s: no such folder or list; give the photos' folder as --images",
				lineOf(path, entry.Line), entry.Value)
		}
		part, err := r.yoloPart(location, classes)
		if err != nil {
			return nil, err
		}
		photos = append(photos, part...)
	}
	if r.forScenes && split == "train" {
		r.warn(Doubtful, fmt.Errorf("%s has no val or test split, so the photos for training are evaluated", path))
	}
	classes.file = path
	r.warnOfShift(classes)
	r.format = "YOLO, " + split + " part"
	return photos, nil
}

// yoloPart reads the photos in a folder or a list.
func (r *reader) yoloPart(location string, classes *yoloClasses) ([]*photo, error) {
	if !infile.IsFolder(location) {
		text, err := r.text(location)
		return r.yolo(listedPhotos(location, text, finderFor(location, r.images)), labelFileOf, classes), err
	}
	files, err := infile.List(location)
	if err != nil {
		return nil, err
	}
	photos := r.yolo(photosAt(files), labelFileOf, classes)
	r.reportOrphans(location, withExtension(files, ".txt"), photos, labelFileOf)
	return photos, nil
}

// locate finds an entry of the file at path, or returns "". Exports often keep the paths of
// the machine that made them, or start with a "../" too many.
func (c yoloConfig) locate(path, images, entry string) string {
	own, root := filepath.Dir(path), strings.ReplaceAll(c.Path, `\`, "/")
	entry = strings.ReplaceAll(entry, `\`, "/")
	candidates := []string{filepath.Join(own, root, entry), filepath.Join(own, entry), filepath.Join(root, entry)}
	if rooted.MatchString(entry) {
		candidates = append([]string{entry}, joinSuffixes(own, entry)...)
	} else if inside, above := strings.CutPrefix(entry, "../"); above {
		candidates = append([]string{filepath.Join(own, inside)}, candidates...)
	} else if rooted.MatchString(root) {
		candidates[0] = filepath.Join(root, entry)
	}
	if images != "" {
		candidates = append(joinSuffixes(images, entry), candidates...)
		candidates = append(candidates, images)
	}
	for _, candidate := range candidates {
		if infile.IsFolder(candidate) || isFile(candidate) {
			return candidate
		}
	}
	return ""
}

// findClassNames looks for the names of the classes in a folder and the two above it. Else classes go by number.
func findClassNames(folder string) *yoloClasses {
	for _, above := range []string{".", "labels", "..", "../.."} {
		if text, err := readText(filepath.Join(folder, above, "data.yaml")); err == nil {
			if _, classes, err := decodeYOLOConfig(text); err == nil {
				classes.file = filepath.Join(folder, above, "data.yaml")
				return classes
			}
		}
		for _, name := range []string{"classes.txt", "obj.names", "classes.names", "_darknet.labels"} {
			if text, err := readText(filepath.Join(folder, above, name)); err == nil {
				classes := &yoloClasses{names: map[int]string{}, file: filepath.Join(folder, above, name)}
				for i, l := range splitLines(text) {
					if classes.names[i] = l.Text; l.Number != i+1 {
						classes.shift = "its blank lines and comments are not counted"
					}
				}
				return classes
			}
		}
	}
	return &yoloClasses{}
}
