// Package filesum ties a checkpoint to the content of files that are too large to hold in memory.
package filesum

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"runtime"

	"github.com/gridboost/gridboost/internal/sys/parallel"
)

const blockSize = 16 << 20

// Files is the SHA-256 of each file's size and of the CRC-32C of each of its blocks, which is about as fast as
// reading them. It leaves out what is no regular file. Checkpoints hold it, so it must stay as it is.
func Files(paths []string) (string, error) {
	hash := sha256.New()
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		sums, err := blockSums(path, info.Size())
		if err != nil {
			return "", err
		}
		fmt.Fprintln(hash, info.Size())
		hash.Write(sums)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

func blockSums(path string, size int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	blocks := int((size + blockSize - 1) / blockSize)
	sums := make([]byte, crc32.Size*blocks)
	err = parallel.Try(context.Background(), runtime.NumCPU(), blocks, func(_ context.Context, _, block int) error {
		sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
		_, err := io.Copy(sum, io.NewSectionReader(file, int64(block)*blockSize, blockSize))
		binary.LittleEndian.PutUint32(sums[crc32.Size*block:], sum.Sum32())
		return err
	})
	return sums, err
}
