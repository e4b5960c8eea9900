package e2e_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// sampleFolder holds synthetic versions of the input files that the manual's examples name.
type sampleFolder struct {
	*testing.T
	path   string
	random *rand.Rand
}

func writeSamples(t *testing.T) string {
	s := sampleFolder{t, t.TempDir(), rand.New(rand.NewPCG(1, 2))}
	synthetic(1, 300, 8, 6).write(t, s.path)
	heldOut := synthetic(2, 60, 8, 6)
	writeNumPy(t, filepath.Join(s.path, "test_x.npy"), heldOut.pixels, 60, 6, 8)
	writeNumPy(t, filepath.Join(s.path, "test_y.npy"), heldOut.labels, 60)
	s.tables()
	s.photos()
	return s.path
}

func (s sampleFolder) save(name, content string) {
	path := filepath.Join(s.path, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		s.Fatal(err)
	}
	writeFile(s, path, []byte(content))
}

func (s sampleFolder) tables() {
	const rows, columns = 40, 12
	value := func(row int) string { return fmt.Sprintf(",%.2f", s.random.NormFloat64()+float64(row%2)) }
	label := func(row int) string { return []string{"benign", "malignant"}[row%2] }
	targets := map[string]string{
		"patients.csv": "diagnosis",
		"test.csv":     "diagnosis",
		"new.csv":      "guess",
		"genes.csv":    "label",
	}
	for name, target := range targets {
		text := target
		for column := range columns {
			text += fmt.Sprint(",gene", column)
		}
		for row := range rows {
			text += "\n" + label(row)
			for range columns {
				text += value(row)
			}
		}
		s.save(name, text)
	}

	samples, matrix := "sample,status", "gene"
	for row := range rows {
		samples += fmt.Sprintf("\ns%d,%s", row, label(row))
		matrix += fmt.Sprint(",s", row)
	}
	for column := range columns {
		matrix += fmt.Sprint("\ngene", column)
		for row := range rows {
			matrix += value(row)
		}
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	must(packer.Write([]byte(strings.ReplaceAll(matrix, ",", "\t"))))(s)
	must(0, packer.Close())(s)
	s.save("samples.csv", samples)
	s.save("expression.tsv.gz", packed.String())
}

const objectSide = 10

// picture saves an image of noise with an object at each place. An object is a square whose left half is brighter.
func (s sampleFolder) picture(name string, side int, places ...image.Point) {
	picture := image.NewGray(image.Rect(0, 0, side, side))
	for i := range picture.Pix {
		picture.Pix[i] = uint8(s.random.IntN(180))
	}
	for _, place := range places {
		for i := range objectSide * objectSide / 2 {
			picture.Pix[picture.PixOffset(place.X+i/objectSide, place.Y+i%objectSide)] += 40
		}
	}
	var file bytes.Buffer
	if strings.HasSuffix(name, ".jpg") {
		must(0, jpeg.Encode(&file, picture, nil))(s)
	} else {
		must(0, png.Encode(&file, picture))(s)
	}
	s.save(name, file.String())
}

func (s sampleFolder) photos() {
	const (
		boxJSON   = `{"image_id": %d, "category_id": 1, "bbox": [%d, %d, %d, %[4]d]}`
		photoJSON = `{"id": %d, "file_name": %q, "width": 64, "height": 64}`
		cocoJSON  = `{"images": [%s], "annotations": [%s], "categories": [{"id": 1, "name": "mark"}]}`
	)
	var photos, boxes []string
	var list, backgrounds string
	for photo := range 20 {
		name := fmt.Sprintf("photos/%02d.png", photo)
		var places []image.Point
		list += name + " 4"
		for i := range 4 {
			place := image.Pt(5+30*(i%2), 5+30*(i/2))
			places = append(places, place)
			list += fmt.Sprintf(" %d %d %d %[3]d", place.X, place.Y, objectSide)
			boxes = append(boxes, fmt.Sprintf(boxJSON, photo, place.X, place.Y, objectSide))
		}
		list += "\n"
		s.picture(name, 64, places...)
		photos = append(photos, fmt.Sprintf(photoJSON, photo, name))

		name = fmt.Sprintf("backgrounds/%02d.png", photo)
		backgrounds += name + "\n"
		s.picture(name, 64)
	}
	coco := fmt.Sprintf(cocoJSON, strings.Join(photos, ","), strings.Join(boxes, ","))
	s.save("annotations.json", coco)
	s.save("held-out.json", coco)
	s.save("info.dat", list)
	s.save("bg.txt", backgrounds)
	s.picture("photo.jpg", 64, image.Pt(20, 20))
	s.picture("crops/one.png", objectSide, image.Point{})
}
