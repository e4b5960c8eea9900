package rows

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gridboost/gridboost/internal/input/parquet"
	"github.com/gridboost/gridboost/internal/sys/urltext"
	"github.com/gridboost/gridboost/sched/reduce"
)

// Source says where a matrix is. Each field is the flag of that name.
type Source struct {
	// Data is either the URLs of one file's copies, or the paths of shards, or of folders of them.
	Data []string
	// Hosts are the URLs of folders. If there are any, the paths lie within each of them.
	Hosts   []string
	Timeout time.Duration
}

// shardEndings pick a folder's shards.
var shardEndings = []string{".npy", ".csv", ".tsv", ".idx", "-ubyte"}

// Check finds what is wrong without reading any rows.
func (s Source) Check() error {
	urls := 0
	for i, address := range s.Data {
		switch {
		case address == "":
			return errors.New("--data is empty")
		case slices.Contains(s.Data[:i], address):
			return fmt.Errorf("--data %s is given twice", urltext.Redact(address))
		case urltext.IsURL(address):
			urls++
		case len(s.Hosts) == 0:
			if _, err := shards(address); err != nil {
				return fmt.Errorf("%s: %w", address, err)
			}
		}
	}
	switch {
	case len(s.Data) == 0:
		return errors.New("give the rows with --data")
	case urls > 0 && len(s.Hosts) > 0:
		return errors.New("with --host, --data is the file's path on the hosts, not a URL")
	case urls > 0 && urls < len(s.Data):
		return errors.New("--data mixes paths and URLs: give the paths of shards, or the URLs of one file's copies")
	}
	for _, host := range s.Hosts {
		if _, err := url.Parse(host); err != nil || !urltext.IsURL(host) {
			return fmt.Errorf("--host %s is not a URL such as http://name:8080/folder/",
				strings.TrimPrefix(urltext.Redact("any://"+host), "any://"))
		}
	}
	return nil
}

// Paths lists the local files, with each folder's shards in the order of their names.
func (s Source) Paths() (paths []string) {
	if len(s.Hosts) > 0 {
		return nil
	}
	for _, path := range slices.DeleteFunc(slices.Clone(s.Data), urltext.IsURL) {
		files, _ := shards(path) // Check reports the error.
		if paths = append(paths, files...); files == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// shards lists a folder's arrays and texts, or else its Parquet parts. Any other path has none.
func shards(folder string) (paths []string, err error) {
	entries, _ := os.ReadDir(folder) // what is wrong is found when the path is read
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if name[0] != '.' &&
			slices.ContainsFunc(shardEndings, func(ending string) bool { return strings.HasSuffix(name, ending) }) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	if paths != nil {
		return paths, nil
	}
	parts, err := parquet.Parts(folder)
	if errors.Is(err, parquet.ErrNoParts) {
		return nil, nil
	}
	for _, part := range parts {
		if part.Keys != nil {
			return nil, fmt.Errorf("its column %.60q is held in the names of folders; "+
				"give those folders as --data to do without it", part.Keys[0][0])
		}
		paths = append(paths, part.Path)
	}
	return paths, err
}

func (s Source) resolve() reduce.Source {
	source := reduce.Source{Timeout: s.Timeout}
	for _, path := range s.Paths() {
		source.Files = append(source.Files, []string{path})
	}
	if len(s.Hosts) == 0 && source.Files == nil {
		source.Files = [][]string{s.Data}
	}
	for i := 0; i < len(s.Data) && len(s.Hosts) > 0; i++ {
		var copies []string
		path := url.URL{Path: filepath.ToSlash(s.Data[i])}
		for _, host := range s.Hosts {
			if folder, err := url.Parse(host); err == nil {
				host = folder.JoinPath(path.EscapedPath()).String()
			}
			copies = append(copies, host)
		}
		source.Files = append(source.Files, copies)
	}
	return source
}
