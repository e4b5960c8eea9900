package reduce

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gridboost/gridboost/sched/farm"
)

// The content stays the same, as it seems to after an edit between the samples.
func TestACheckpointIsBoundToTheVersionsOnDataHosts(t *testing.T) {
	data := noise(5, 1000)
	for header, at := range map[string]func(version int) http.HandlerFunc{
		"ETag": func(version int) http.HandlerFunc { return serving(data, fmt.Sprintf(`"%d"`, version)) },
		"Last-Modified": func(version int) http.HandlerFunc {
			return func(w http.ResponseWriter, r *http.Request) {
				http.ServeContent(w, r, "", time.Unix(1e9+int64(version), 0), bytes.NewReader(data))
			}
		},
	} {
		// The two files differ only in the URL's query, which a checkpoint must not hold.
		host := serve(t, data)
		r := trial{ranks: 1, passes: 1, chunkSize: 500}
		r.source.Files = [][]string{{host.address + "&file=first"}, {host.address + "&file=second"}}
		r.config.Checkpoints.Path = filepath.Join(t.TempDir(), "saved")
		runAfterChanging := func(file string) ending {
			handler := http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
				if request.FormValue("file") == file {
					at(2)(w, request)
				} else {
					at(1)(w, request)
				}
			})
			host.fault.Store(&handler)
			return r.run(t)
		}
		want := runAfterChanging("none")
		for _, file := range []string{"first", "second"} {
			err := runAfterChanging(file).err
			if !errors.As(err, new(farm.InputError)) || !strings.Contains(err.Error(), host.name+" was") {
				t.Errorf("another %s of the %s file gives %v", header, file, err)
			}
		}
		resumed := runAfterChanging("none")
		if resumed.equals(t, want); resumed.counts["chunks"] != 0 {
			t.Errorf("with the same %s, %d chunks are read again", header, resumed.counts["chunks"])
		}
	}
}
