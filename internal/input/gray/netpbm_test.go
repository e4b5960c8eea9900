package gray

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
)

// Bytes of grey are read at once, and numbers in text one by one.
func TestBinaryPGMEqualsText(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 50 {
		width, height := 1+random.IntN(40), 1+random.IntN(40)
		header := fmt.Sprintf(" %d %d 255\n", width, height)
		binary, text := []byte("P5"+header), []byte("P2"+header)
		for range width*height - random.IntN(2) {
			level := uint8(random.Uint32())
			binary, text = append(binary, level), fmt.Appendln(text, level)
		}
		got, err := Decode(binary)
		want, wantErr := Decode(text)
		if fmt.Sprint(err) != fmt.Sprint(wantErr) || err == nil && !bytes.Equal(got.Pix, want.Pix) {
			t.Fatalf("%dx%d: got %v and %v, want %v and %v", width, height, got, err, want, wantErr)
		}
	}
}
