package annotated

import (
	"fmt"
	"image"
)

// Scene is a photo to test a detector on. Its boxes are as annotated, and may leave it.
type Scene struct {
	Path    string
	Objects []image.Rectangle
	// Ignored are crowds and difficult objects, which need not be found, and may be.
	Ignored []image.Rectangle
}

// Scenes is a set of annotated photos.
type Scenes struct {
	Photos   []Scene
	Warnings []string
}

// LoadScenes reads the annotations of src.Pos, without decoding the photos.
func LoadScenes(src Source) (*Scenes, error) {
	noBoxes := fmt.Errorf("%s holds no boxes: give annotated photos", src.Pos)
	if isPacked(src.Pos) {
		return nil, noBoxes
	}
	r := reader{problemLog: &problemLog{}, images: src.Images, forScenes: true}
	photos, _, err := r.photosOf(src.Pos, src.Class)
	if err == nil {
		err = r.firstFatal()
	}
	if err != nil {
		return nil, err
	}
	scenes, objects := &Scenes{}, 0
	for _, p := range photos {
		scene := Scene{Path: p.path}
		for _, b := range p.boxes {
			switch {
			case p.isCrop:
			case b.ignored:
				scene.Ignored = append(scene.Ignored, b.rect)
			case !b.rect.Overlaps(p.bounds()):
				r.warn(Outside, fmt.Errorf("%s covers nothing of %s, and is left out", &b, p.path))
			default:
				scene.Objects = append(scene.Objects, b.rect)
			}
		}
		scenes.Photos, objects = append(scenes.Photos, scene), objects+len(scene.Objects)
	}
	if objects == 0 {
		return nil, noBoxes
	}
	scenes.Warnings = r.summary(0)
	return scenes, nil
}
