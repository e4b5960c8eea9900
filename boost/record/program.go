package record

import (
	"cmp"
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

// version is that of the module which the program depends on. It is empty if the build does not say.
func version() string {
	if info, known := debug.ReadBuildInfo(); known {
		for _, dependency := range info.Deps {
			if dependency.Path == module && dependency.Replace == nil {
				return dependency.Version
			}
		}
	}
	return ""
}

// jobID is the batch system's name for this job, if there is one.
func jobID() string {
	return cmp.Or(os.Getenv("SLURM_JOB_ID"), os.Getenv("OAR_JOB_ID"), os.Getenv("PBS_JOBID"))
}
