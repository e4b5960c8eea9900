package record

import (
	"os"
	"runtime/debug"

	"github.com/gridboost/gridboost/internal/sys/urltext"
)

const module = "github.com/gridboost/gridboost"

// commandLine is this process's, without what may be secret in URLs.
func commandLine() (words []string) {
	for _, word := range os.Args {
		words = append(words, urltext.RedactWithin(word))
	}
	return words
}

// packagedCommit is set by scripts/package, through the linker.
var packagedCommit string

// commit is the one that gridboost was built from. It is empty if the build does not say, or is another program's.
func commit() string {
	info, known := debug.ReadBuildInfo()
	if !known || info.Main.Path != module || packagedCommit != "" {
		return packagedCommit
	}
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	if settings["vcs.modified"] == "true" {
		return settings["vcs.revision"] + "-dirty"
	}
	return settings["vcs.revision"]
}
