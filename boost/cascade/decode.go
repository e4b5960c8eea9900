package cascade

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

// Read decodes the XML file at path. Its errors name the file.
func Read(path string) (*Cascade, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder: give a cascade's XML file, such as %s",
			path, filepath.Join(path, "cascade.xml"))
	}
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c, err := Decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// Decode reads OpenCV's XML, in the current layout or the old one. Its errors name the line.
func Decode(file []byte) (*Cascade, error) {
	text := string(infile.Decode(file))
	switch start := strings.TrimSpace(text); {
	case start == "":
		return nil, errors.New("line 1: the file is empty")
	case strings.HasPrefix(strings.ToLower(start[:min(len(start), 20)]), "<!doctype html"):
		return nil, errors.New("line 1: it is a web page, not a cascade: download the raw file")
	case start[0] != '<':
		return nil, errors.New("line 1: it is not XML, as a cascade must be")
	}
	document, err := parseXML(text)
	if err != nil {
		return nil, err
	}
	storage := document.find("opencv_storage")
	if storage == nil || len(storage.children) == 0 {
		return nil, errors.New("line 1: it is not a cascade: there is nothing within <opencv_storage>")
	}
	var d decoder
	switch top := storage.children[0]; {
	case top.find("size") != nil:
		d.oldLayout(top)
	case top.find("weakClassifiers") != nil:
		d.fail(top, "<%s> is one stage from a checkpoint of opencv_traincascade, without its features: "+
			"give the cascade.xml beside it", top.name)
	case top.name == "params":
		d.fail(top, "it holds only the settings of opencv_traincascade: give the cascade.xml beside it")
	default:
		d.currentLayout(top)
	}
	if d.err != nil {
		return nil, d.err
	}
	return &d.Cascade, nil
}

// decoder fills in a cascade, and validates each part while it knows the line.
type decoder struct {
	reader
	Cascade
}

func (d *decoder) currentLayout(top *element) {
	if kind := d.child(top, "stageType"); unquoted(kind) != "BOOST" {
		d.fail(kind, "the stage type is %.40q, not BOOST", kind.text)
	}
	switch kind := d.child(top, "featureType"); unquoted(kind) {
	case "HAAR":
	case "LBP":
		d.UsesLBP = true
	case "HOG":
		d.fail(kind, "HOG cascades cannot be run, here or by OpenCV since 3.0: train with Haar or LBP features")
	default:
		d.fail(kind, "the feature type is %.40q, not HAAR or LBP", kind.text)
	}
	d.Width, d.Height = d.integerIn(d.child(top, "width")), d.integerIn(d.child(top, "height"))
	d.report(top.optional("width"), d.validateWindow())
	d.Recipe = recipeIn(top, d.family().traits())
	for _, feature := range d.list(top, "features") {
		d.family().read(&d.reader, feature)
	}
	d.addStages(top, "stageThreshold", "weakClassifiers", d.tree)
	d.ignoreChildrenOfStumps()
}

// addStages serves both layouts, which differ in the names of a stage's parts and in the form of a tree.
func (d *decoder) addStages(top *element, threshold, trees string, readTree func(*element) Tree) {
	for _, e := range d.list(top, "stages") {
		stage := Stage{Threshold: d.floatIn(d.child(e, threshold))}
		for _, tree := range d.list(e, trees) {
			stage.Trees = append(stage.Trees, readTree(tree))
		}
		d.Stages = append(d.Stages, stage)
	}
}

func unquoted(e *element) string { return strings.Trim(e.text, `"`) }

func (d *decoder) tree(e *element) (t Tree) {
	nodes, leaves, perNode := d.child(e, "internalNodes"), d.child(e, "leafValues"), 3+d.family().traits().testWords
	words := strings.Fields(nodes.text)
	if len(words)%perNode != 0 {
		d.fail(nodes, "<internalNodes> holds %d values, but each node takes %d", len(words), perNode)
		return t
	}
	for w := range slices.Chunk(words, perNode) {
		n := Node{Left: d.integer(nodes, w[0]), Right: d.integer(nodes, w[1]), Feature: d.integer(nodes, w[2])}
		d.family().readTest(&d.reader, nodes, w[3:], &n)
		t.Nodes = append(t.Nodes, n)
	}
	for word := range strings.FieldsSeq(leaves.text) {
		t.Leaves = append(t.Leaves, d.float(leaves, word))
	}
	d.report(nodes, t.validate(d.family().count()))
	return t
}

// ignoreChildrenOfStumps does as OpenCV does when a cascade has no deeper tree.
func (d *decoder) ignoreChildrenOfStumps() {
	for _, stage := range d.Stages {
		if slices.ContainsFunc(stage.Trees, func(t Tree) bool { return len(t.Nodes) != 1 }) {
			return
		}
	}
	for _, stage := range d.Stages {
		for _, t := range stage.Trees {
			t.Nodes[0].Left, t.Nodes[0].Right = 0, -1
		}
	}
}

var boostTypes = map[boost.Variant]string{boost.Discrete: "DAB", boost.Real: "RAB", boost.Gentle: "GAB"}

// recipeIn leaves zero what it cannot read, as detection needs none of it.
func recipeIn(top *element, family traits) Recipe {
	params := top.optional("stageParams")
	share := func(name string) float64 {
		if value, err := strconv.ParseFloat(params.optional(name).text, 64); err == nil && value > 0 && value <= 1 {
			return value
		}
		return 0
	}
	r := Recipe{Features: family.onlySet, HitRate: share("minHitRate"), FalseAlarm: share("maxFalseAlarm")}
	r.Trim = 1 - cmp.Or(share("weightTrimRate"), 1)
	r.MaxTrees, _ = strconv.Atoi(params.optional("maxWeakCount").text)
	r.Depth, _ = strconv.Atoi(params.optional("maxDepth").text)
	for variant, name := range boostTypes {
		if name == unquoted(params.optional("boostType")) {
			r.Variant = variant
		}
	}
	mode := strings.ToLower(unquoted(top.optional("featureParams").optional("mode")))
	if mode == "basic" || mode == "core" || mode == "all" {
		r.Features = cmp.Or(r.Features, mode)
	}
	return r
}
