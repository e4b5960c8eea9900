package journal

import (
	"crypto/sha256"
	"maps"
	"slices"
	"testing"
)

// The fuzzer could never hit a checksum, so each input is also tried with the right one added.
func FuzzDecodeCheckpoint(f *testing.F) {
	log := [][]byte{{1, 2}, {}, make([]byte, 200)}
	whole := Checkpoint{Identity: map[string]string{"the job": "x"}, log: log}.encode()
	for _, cut := range []int{0, sha256.Size, sha256.Size + 1, len(whole) - len(checkpointMagic), len(whole)} {
		f.Add(whole[:len(whole)-cut])
	}
	f.Add([]byte(checkpointMagic + "{\"format\":1}\n\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"))
	f.Fuzz(func(t *testing.T, body []byte) {
		sum := sha256.Sum256(body)
		for _, file := range [][]byte{body, slices.Concat(body, sum[:])} {
			c, err := decodeCheckpoint(file)
			if err != nil {
				continue
			}
			again, err := decodeCheckpoint(c.encode())
			same := maps.Equal(again.Identity, c.Identity) && slices.EqualFunc(again.log, c.log, slices.Equal)
			if err != nil || !same {
				t.Errorf("%+v became %+v: %v", c, again, err)
			}
			if _, err := decodeCheckpoint(file[:len(file)-1]); err == nil {
				t.Error("a file that was cut short is accepted")
			}
		}
	})
}
