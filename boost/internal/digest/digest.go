// Package digest names a job's data and settings in its record and its checkpoints.
package digest

import (
	"crypto/sha256"
	"fmt"
	"strconv"
)

// Share is the text of a number from 0 to 1: the shortest that reads back as the same number.
func Share(share float64) string { return strconv.FormatFloat(share, 'g', -1, 64) }

// Of is the SHA-256 of the parts, one after the other, in hexadecimal.
func Of(parts ...[]byte) string {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(part)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
