package detect

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/internal/evaluate/picture"
	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/sys/safefile"
	"github.com/gridboost/gridboost/sched/farm"
)

// PlanDrawings creates the folder, and names a PNG file in it for each image. It refuses to replace an input,
// and any file but an earlier drawing.
func PlanDrawings(folder string, images []string) (drawings []string, _ error) {
	inputsBySize := map[int64][]string{}
	for _, path := range images {
		if info, err := os.Stat(path); err == nil {
			inputsBySize[info.Size()] = append(inputsBySize[info.Size()], path)
		}
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	taken := map[string]bool{} // Names are in lower case, as some file systems ignore case.
	for _, path := range images {
		stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		name := stem + ".png"
		for n := 2; taken[strings.ToLower(name)]; n++ {
			name = fmt.Sprintf("%s-%d.png", stem, n)
		}
		taken[strings.ToLower(name)] = true
		drawing := filepath.Join(folder, name)
		if info, err := os.Stat(drawing); err == nil {
			for _, input := range inputsBySize[info.Size()] {
				if safefile.Same(drawing, input) {
					return nil, fmt.Errorf("a drawing would replace the image %s: give another folder", input)
				}
			}
			if info.Size() > 0 && info.Mode().IsRegular() && !isDrawing(drawing) {
				return nil, fmt.Errorf("a drawing would replace %s, which is not an earlier drawing: "+
					"remove it, or give another folder", drawing)
			}
		}
		drawings = append(drawings, drawing)
	}
	return drawings, safefile.Check(drawings[0])
}

// A drawing is marked by a PNG comment, which follows the signature and the header.
const markAt, mark = 33, "tEXtComment\x00drawn by gridboost detect"

func markChunk() []byte {
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(mark)-len("tEXt"))), mark...)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE([]byte(mark)))
}

var encoder = png.Encoder{CompressionLevel: png.BestSpeed}

func isDrawing(path string) bool {
	file, err := os.ReadFile(path)
	if err != nil || len(file) < markAt {
		return false
	}
	if bytes.HasPrefix(file[markAt:], markChunk()) {
		return true
	}
	// The first release set no mark. Its drawings are those files that the encoder gives again, byte for byte.
	drawn, err := gray.LoadColor(path)
	var again bytes.Buffer
	return err == nil && encoder.Encode(&again, gray.OnWhite(drawn)) == nil && bytes.Equal(again.Bytes(), file)
}

func drawDetections(drawing, source string, detections []cascade.Detection) error {
	photo, err := gray.LoadColor(source)
	if err != nil {
		return farm.InputError{Err: err}
	}
	canvas := gray.OnWhite(photo)
	for _, d := range detections {
		picture.Frame(canvas, d.Box, max(2, canvas.Rect.Dx()/500), color.RGBA{G: 255, A: 255})
	}
	var file bytes.Buffer
	if err := encoder.Encode(&file, canvas); err != nil {
		return err
	}
	return safefile.WriteBytes(drawing, slices.Insert(file.Bytes(), markAt, markChunk()...))
}
