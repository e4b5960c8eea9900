package ndarray

import (
	"math"
	"slices"
	"testing"
)

func TestHalf(t *testing.T) {
	for bits, want := range map[uint16]float64{
		0: 0, 1: 0x1p-24, 0x3800: 0.5, 0x5bf8: 255, 0xc000: -2, 0x7c00: math.Inf(1),
	} {
		if got := float64(Half(bits)); got != want {
			t.Errorf("%#x is %g, want %g", bits, got, want)
		}
	}
}

func TestNumbersInBothByteOrders(t *testing.T) {
	for _, test := range []struct {
		kind byte
		big  string
		want float64
	}{
		{'i', "\xfe", -2}, {'i', "\xff\xfe", -2}, {'i', "\xff\xff\xff\xfe", -2}, {
			'i', "\xff\xff\xff\xff\xff\xff\xff\xfe", -2,
		},
		{'u', "\xff\xfe", 65534}, {'u', "\x80\x00\x00\x01", 1<<31 + 1},
		{'f', "\x3e\x00", 1.5}, {'f', "\x3f\xc0\x00\x00", 1.5}, {'f', "\x3f\xf8\x00\x00\x00\x00\x00\x00", 1.5},
	} {
		raw := []byte(test.big)
		for _, big := range []bool{true, false} {
			if e := (Element{test.kind, len(raw), big}); e.Number(raw) != test.want {
				t.Errorf("%v %x is %g, want %g", e, raw, e.Number(raw), test.want)
			}
			slices.Reverse(raw)
		}
	}
}
