package lanes

import "image"

// Kind is one of the integral images.
type Kind int

// Each kind is made only along with those before it.
const (
	Upright Kind = iota
	Squares
	Tilted
)

// Tables holds the integral images of a picture, such that the same corner of neighbouring
// windows is contiguous. For windows two pixels apart, even and odd columns are kept apart.
// Sums may wrap round, which differences undo.
type Tables struct {
	isa          ISA
	maxSize      image.Point
	last         Kind
	step         int
	stride, size int // of a table, or of one parity of it
	sums         []int32

	pixels    []uint8    // a row, padded
	rows      [2][]int32 // the latest two rows, before their even and odd columns are separated
	diagonals []int32
}

// NewTables allocates for pictures up to a size, whose windows are 1 or 2 pixels apart.
func NewTables(isa ISA, maxSize image.Point, last Kind, step int) *Tables {
	// A block may reach past the picture. An odd number of cache lines spreads a column over the cache.
	stride := roundUp((maxSize.X+1)/step+2*Width, 16) | 16
	t := &Tables{isa: isa, maxSize: maxSize, last: last, step: step, stride: stride, size: stride * (maxSize.Y + 1)}
	t.sums = make([]int32, (int(last)+1)*step*t.size)
	t.pixels, t.rows = make([]uint8, step*stride), [2][]int32{make([]int32, step*stride), make([]int32, step*stride)}
	t.diagonals = make([]int32, 2*(step*stride+maxSize.Y))
	return t
}

// MaxSize is the size of the largest picture.
func (t *Tables) MaxSize() image.Point { return t.maxSize }

// Place is the index of a corner in the sums. If a window starts on a multiple of the step, the place of its
// corner is that of its top left in Upright plus that of the corner in a window at (0, 0).
func (t *Tables) Place(kind Kind, x, y int) int32 {
	return int32((int(kind)*t.step+x%t.step)*t.size + y*t.stride + x/t.step)
}

// Position is the top left of a block's window.
func (t *Tables) Position(b *Block, lane int) (x, y int) {
	return (int(b.At)%t.stride + lane) * t.step, int(b.At) / t.stride
}

// Corners are the places of a rectangle's corners, with the signs + - - +.
func (t *Tables) Corners(kind Kind, x, y, w, h int) [4]int32 {
	if kind == Tilted {
		return [4]int32{
			t.Place(kind, x, y), t.Place(kind, x+w, y+w), t.Place(kind, x-h, y+h), t.Place(kind, x+w-h, y+w+h),
		}
	}
	return [4]int32{t.Place(kind, x, y), t.Place(kind, x+w, y), t.Place(kind, x, y+h), t.Place(kind, x+w, y+h)}
}

// Load integrates a picture, as package integral does.
func (t *Tables) Load(picture *image.Gray) {
	width := picture.Rect.Dx()
	pixels := t.pixels[:roundUp(width, Width)] // The padding lies in no window, so its values do not matter.
	for kind := range t.last + 1 {
		clear(t.rows[0])
		clear(t.rows[1])
		clear(t.diagonals)
		for y := range picture.Rect.Dy() {
			copy(pixels, picture.Pix[y*picture.Stride:][:width])
			row, above := t.rows[(y+1)%2], t.rows[y%2]
			if t.step == 1 {
				row, above = t.sums[t.Place(kind, 0, y+1):], t.sums[t.Place(kind, 0, y):]
			}
			if kind == Tilted {
				t.addTiltedRow(row, above, pixels, y)
			} else {
				t.addRow(row[1:], above[1:], pixels, kind == Squares)
			}
			if t.step == 2 {
				t.unzip(t.sums[t.Place(kind, 0, y+1):][:roundUp(width/2+1, Width)], t.sums[t.Place(kind, 1, y+1):], row)
			}
		}
	}
}

func (t *Tables) addRow(row, above []int32, pixels []uint8, squared bool) {
	row, above = row[:len(pixels)], above[:len(pixels)]
	var sum int32
	switch asm := t.isa.asm; {
	case asm != nil && squared:
		asm.addSquareRow(&row[0], &above[0], &pixels[0], len(pixels))
	case asm != nil:
		asm.addRow(&row[0], &above[0], &pixels[0], len(pixels))
	case squared:
		for x, pixel := range pixels {
			sum += int32(pixel) * int32(pixel)
			row[x] = above[x] + sum
		}
	default:
		for x, pixel := range pixels {
			sum += int32(pixel)
			row[x] = above[x] + sum
		}
	}
}

func (t *Tables) addTiltedRow(row, above []int32, pixels []uint8, y int) {
	n := len(pixels)
	left, right := t.diagonals[t.maxSize.Y-y:][:n], t.diagonals[len(t.diagonals)/2+y:][:n+1]
	row[0] = above[0] + right[0]
	row, above, right = row[1:][:n], above[1:][:n], right[1:]
	if t.isa.asm != nil {
		t.isa.asm.addTiltedRow(&row[0], &above[0], &left[0], &right[0], &pixels[0], n)
		return
	}
	for x, pixel := range pixels {
		left[x] += int32(pixel)
		row[x] = above[x] + left[x] + right[x]
		right[x] += int32(pixel)
	}
}

func (t *Tables) unzip(even, odd, row []int32) {
	odd, row = odd[:len(even)], row[:2*len(even)]
	if t.isa.asm != nil {
		t.isa.asm.unzip(&even[0], &odd[0], &row[0], len(even))
		return
	}
	for i := range even {
		even[i], odd[i] = row[2*i], row[2*i+1]
	}
}
