package ndarray

import (
	"encoding/binary"
	"fmt"
	"io"
)

// NumPyHeader begins a .npy file whose type is named as in "<f8".
func NumPyHeader(kind string, shape ...int) []byte {
	const magic, length = "\x93NUMPY\x01\x00", 118 // so that the values start at 128
	sizes := ""
	for _, size := range shape {
		sizes += fmt.Sprintf("%d,", size)
	}
	fields := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", kind, sizes)
	return fmt.Appendf(binary.LittleEndian.AppendUint16([]byte(magic), length), "%-*s\n", length-1, fields)
}

// WriteMatrix writes rows of one length, of which there must be some, as a .npy file.
func WriteMatrix(w io.Writer, rows [][]float64) error {
	_, err := w.Write(NumPyHeader("<f8", len(rows), len(rows[0])))
	for i := 0; i < len(rows) && err == nil; i++ {
		err = binary.Write(w, binary.LittleEndian, rows[i])
	}
	return err
}
