package journal

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A checkpoint's file is this line, a line of JSON, each result after its length as a varint,
// and the SHA-256 of all that.
const (
	checkpointMagic  = "gridboost checkpoint\n"
	checkpointFormat = 1
)

// Checkpoint is all that a job needs to go on: the results so far, and what they belong to.
type Checkpoint struct {
	Format   int               `json:"format"`
	Identity map[string]string `json:"identity"`
	// Seconds has the time of each round. Older files lack it, and then those rounds have zeros.
	Seconds []float32 `json:"round_s,omitempty"`
	log     [][]byte
}

var errDamaged = errors.New("it is damaged")

// AppendLog appends each result after its length.
func AppendLog(b []byte, log [][]byte) []byte {
	for _, result := range log {
		b = append(binary.AppendUvarint(b, uint64(len(result))), result...)
	}
	return b
}

// DecodeLog is the inverse of AppendLog.
func DecodeLog(b []byte) (log [][]byte, err error) {
	for len(b) > 0 {
		size, head := binary.Uvarint(b)
		if head <= 0 || size > uint64(len(b)-head) {
			return nil, errDamaged
		}
		log, b = append(log, b[head:][:size:size]), b[head+int(size):]
	}
	return log, nil
}

func (c Checkpoint) encode() []byte {
	c.Format = checkpointFormat
	head, _ := json.Marshal(c) // Finite numbers and strings cannot fail.
	file := AppendLog(slices.Concat([]byte(checkpointMagic), head, []byte("\n")), c.log)
	sum := sha256.Sum256(file)
	return append(file, sum[:]...)
}

func decodeCheckpoint(file []byte) (c Checkpoint, err error) {
	end := len(file) - sha256.Size
	if end < len(checkpointMagic) || sha256.Sum256(file[:end]) != [sha256.Size]byte(file[end:]) {
		return c, errDamaged
	}
	head, results, _ := bytes.Cut(file[len(checkpointMagic):end], []byte("\n"))
	if !bytes.HasPrefix(file, []byte(checkpointMagic)) || json.Unmarshal(head, &c) != nil {
		return c, errDamaged
	}
	if c.Format != checkpointFormat {
		return c, fmt.Errorf("it is a checkpoint of format %d, and this version of gridboost reads format %d",
			c.Format, checkpointFormat)
	}
	c.log, err = DecodeLog(results)
	c.Seconds = append(c.Seconds, make([]float32, len(c.log))...)[:len(c.log)]
	return c, err
}

// mayBeCheckpoint tells what is left of a checkpoint from a file that was named by mistake.
func mayBeCheckpoint(file []byte) bool {
	head, same := file[:min(len(file), len(checkpointMagic))], 0
	for i, b := range head {
		if b == checkpointMagic[i] || b == 0 {
			same++
		}
	}
	return 4*same >= 3*len(head)
}

// differences names what is not the same in two identities, if anything.
// A name that begins with "?" counts only if both have it.
func differences(saved, now map[string]string) string {
	show := func(value string) string {
		if len(value) == 2*sha256.Size {
			return "SHA-256 " + value[:12]
		}
		return fmt.Sprintf("%q", value)
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(saved)), maps.Keys(now))
	slices.Sort(names)
	var found []string
	for _, name := range slices.Compact(names) {
		shown, optional := strings.CutPrefix(name, "?")
		if saved[name] != now[name] && (!optional || saved[name] != "" && now[name] != "") {
			found = append(found, fmt.Sprintf("%s was %s and is now %s", shown, show(saved[name]), show(now[name])))
		}
	}
	return strings.Join(found, "; ")
}
