package sim

import (
	"encoding/json"

	"github.com/gridboost/gridboost/internal/sys/jsonfile"
	"github.com/gridboost/gridboost/sched/farm"
)

// format is the version of both files. They hold the JSON names of Platform and Workload, which must stay.
const format = 1

type version struct {
	Format int `json:"format"`
}

type platformFile struct {
	version
	Platform
}

// DecodePlatform reads a platform file, which docs/simulation.md describes.
func DecodePlatform(file []byte) (Platform, error) {
	var content platformFile
	if err := decode(file, "platform file", &content); err != nil {
		return Platform{}, err
	}
	return content.Platform, content.check()
}

// EncodePlatform is the inverse of DecodePlatform.
func EncodePlatform(p Platform) ([]byte, error) {
	p.Links, p.Slow = append([]Link{}, p.Links...), append([]farm.Slowdown{}, p.Slow...) // An empty list is not null.
	file, err := json.MarshalIndent(platformFile{version{format}, p}, "", " ")
	return append(file, '\n'), err
}

// DecodeWorkload reads a workload file, which docs/simulation.md describes.
func DecodeWorkload(file []byte) (Workload, error) {
	var content struct {
		version
		Workload
	}
	if err := decode(file, "workload file", &content); err != nil {
		return Workload{}, err
	}
	return content.Workload, content.check()
}

// decode looks at the version first, as a later one explains unknown fields, and at unknown
// fields last, as only the lenient decoder knows the line of a fault.
func decode[T any](file []byte, what string, content *T) error {
	var v version
	if err := jsonfile.Decode(file, &v); err != nil {
		return err
	}
	if v.Format != format {
		return jsonfile.WrongFormat(what, v.Format, format)
	}
	if err := jsonfile.Decode(file, content); err != nil {
		return err
	}
	var text json.RawMessage
	if err := jsonfile.Decode(file, &text); err != nil {
		return err
	}
	return jsonfile.DecodeStrictly(text, content)
}
