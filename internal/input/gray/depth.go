package gray

import (
	"fmt"
	"math/bits"
	"os"
	"slices"
)

// DepthWarnings warns if the 16-bit images among the files use only their low bits, as those of many cameras do.
// It looks at a few files that are evenly spread, and passes over those that cannot be read.
func DepthWarnings(paths []string) []string {
	const mostFiles, mostBytes, whiteOf14Bits = 16, 128 << 20, 64
	var example string
	var brightest uint8
	count := min(len(paths), mostFiles)
	for i := range count {
		path := paths[i*len(paths)/count]
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue // A pipe cannot be read again.
		}
		if header, err := LoadHeader(path); err != nil || !header.wide || header.DecodingBytes() > mostBytes {
			continue
		}
		if picture, err := Load(path); err == nil {
			example, brightest = path, max(brightest, slices.Max(picture.Pix))
		}
		if brightest > whiteOf14Bits {
			return nil
		}
	}
	if example == "" {
		return nil
	}
	used := 8 + bits.Len8(max(brightest, 1)-1)
	return []string{fmt.Sprintf("16-bit images such as %s seem to use only %d bits, which leaves them dark, "+
		"with grey levels from 0 to %d of 255; scale copies of them with: mogrify -evaluate multiply %d FILES",
		example, used, brightest, 1<<(16-used))}
}
