// Package digest names a job's data in its record and its checkpoints.
package digest

import (
	"crypto/sha256"
	"fmt"
)

// Of is the SHA-256 of the parts, one after the other, in hexadecimal.
func Of(parts ...[]byte) string {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(part)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
