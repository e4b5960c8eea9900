package infile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"testing"
)

func TestInflationIsLimited(t *testing.T) {
	var mebibyte bytes.Buffer
	w := gzip.NewWriter(&mebibyte)
	if _, err := w.Write(make([]byte, 1<<20)); errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot compress")
	}
	of := func(mebibytes int) *File { return FromBytes(bytes.Repeat(mebibyte.Bytes(), mebibytes)) }
	if all, err := of(2).ReadAll(NoLimit); len(all) != 2<<20 || err != nil {
		t.Errorf("a small file gives %d bytes (%v)", len(all), err)
	}
	if _, err := of(17).ReadAll(NoLimit); !errors.Is(err, whole) {
		t.Errorf("reading whole gives %v", err)
	}
	if _, err := of(65).Size(); !errors.Is(err, streamed) {
		t.Errorf("streaming gives %v", err)
	}
}
