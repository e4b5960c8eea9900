package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/internal/sys/jsonfile"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/sim"
)

// virtualFlags ask for a job's ranks to run in this process, in virtual time.
type virtualFlags struct {
	workers int
	file    string
	// platform is nil for a real run.
	platform *sim.Platform
}

func (v *virtualFlags) register(own *pflag.FlagSet) {
	flags := newFlagSet()
	flags.IntVar(&v.workers, "virtual-workers", 0,
		"run this many workers and a master in one process, and simulate their times")
	addPlatform(flags, &v.file, "InfiniBand")
	flags.VisitAll(func(flag *pflag.Flag) { annotate(flag, runtimeNote) })
	own.AddFlagSet(flags)
}

func addPlatform(flags *pflag.FlagSet, path *string, byDefault string) {
	flags.StringVar(path, "platform", "", "a JSON `file` of simulated workers and network (default: "+byDefault+")")
}

// resolve reads the platform, if the flags ask for one, and gives each rank one thread.
func (v *virtualFlags) resolve(flags *pflag.FlagSet, config *farm.Config, ranks int) error {
	asked := firstGiven(flags, []string{"virtual-workers", "platform"})
	if asked == "" {
		return nil
	}
	if err := checkRange(flags, "virtual-workers", 1, sim.MaxVirtualWorkers); err != nil {
		return err
	}
	switch {
	case ranks > 1:
		return fmt.Errorf("%s runs all ranks in one process: start it without mpirun or srun", asked)
	case config.Threads > 1:
		return fmt.Errorf("--threads %d does not go with %s: a virtual rank has one thread", config.Threads, asked)
	case config.Survive:
		return fmt.Errorf("--survive does not go with %s: virtual ranks do not fail", asked)
	case config.WorkersFile != "":
		return fmt.Errorf("--workers-file does not go with %s: a file is watched in real time", asked)
	case flags.Changed("platform") && v.file == "":
		return errors.New("--platform needs the name of a file")
	}
	platform, err := loadPlatform(v.file, v.workers)
	v.platform, config.Threads = &platform, 1
	return err
}

// loadPlatform reads the platform of virtual workers. Without a number of workers, the file's holds.
func loadPlatform(path string, workers int) (platform sim.Platform, err error) {
	if path == "" {
		return sim.InfiniBandPlatform(workers), nil
	}
	if platform, err = jsonfile.Read(path, sim.DecodePlatform); err != nil {
		return platform, err
	}
	if workers > 0 {
		return resized(platform, workers), nil
	}
	if platform.Workers() > sim.MaxVirtualWorkers {
		err = fmt.Errorf("%s has %d workers: give up to %d as --virtual-workers",
			path, platform.Workers(), sim.MaxVirtualWorkers)
	}
	return platform, err
}

// resized also drops the slowdowns of ranks that are gone.
func resized(platform sim.Platform, workers int) sim.Platform {
	platform = platform.Resized(workers)
	platform.Slow = slices.DeleteFunc(platform.Slow, func(slow farm.Slowdown) bool { return slow.Rank > workers })
	return platform
}
