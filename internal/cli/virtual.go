package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/plural"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/sim"
)

// virtualFlags ask for a job's ranks to run in this process, in virtual time.
type virtualFlags struct {
	workers int
	file    string
	// platform is nil for a real run.
	platform *sim.Platform
	name     string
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
	case flags.Changed("platform") && v.file == "":
		return errors.New("--platform needs the name of a file")
	}
	if err := checkVirtual(*config, asked); err != nil {
		return err
	}
	config.Threads = 1
	return v.load()
}

// checkVirtual refuses the settings that virtual ranks cannot have. The flag named in asked called for such ranks.
func checkVirtual(config farm.Config, asked string) error {
	switch {
	case config.Threads > 1 || config.Threads < 0:
		return fmt.Errorf("--threads %d does not go with %s: a virtual rank has one thread", config.Threads, asked)
	case config.Survive:
		return fmt.Errorf("--survive does not go with %s: virtual ranks do not fail", asked)
	case config.WorkersFile != "":
		return fmt.Errorf("--workers-file does not go with %s: a file is watched in real time", asked)
	}
	return nil
}

// load reads the platform. Without a number of workers, the file's holds.
func (v *virtualFlags) load() (err error) {
	name, platform := "infiniband", sim.InfiniBandPlatform(1)
	if v.file != "" {
		name = strings.TrimSuffix(filepath.Base(v.file), ".json")
		if platform, err = infile.Parse(v.file, sim.DecodePlatform); err != nil {
			return err
		}
	}
	if v.workers = cmp.Or(v.workers, platform.Workers()); v.workers > sim.MaxVirtualWorkers {
		return fmt.Errorf("%s has %d workers: give up to %d as --virtual-workers",
			v.file, v.workers, sim.MaxVirtualWorkers)
	}
	v.name, v.platform = record.PlatformName(name, platform), new(resized(platform, v.workers))
	return nil
}

func (v *virtualFlags) describe() string {
	return fmt.Sprintf("%s on the platform %s: the model is true, and the times are simulated",
		plural.Count(v.workers, "virtual worker"), v.name)
}

// elapsed says how long a job has taken, in a process that started at began.
func elapsed(times *farm.Record, began time.Time) string {
	measured := fmt.Sprintf("%.1f s", time.Since(began).Seconds())
	if times == nil || !times.Simulated {
		return measured
	}
	return fmt.Sprintf("%.3f simulated s (%s on this machine)", record.VirtualSeconds(times), measured)
}

// resized also drops the slowdowns of ranks that are gone.
func resized(platform sim.Platform, workers int) sim.Platform {
	platform = platform.Resized(workers)
	platform.Slow = slices.DeleteFunc(platform.Slow, func(slow farm.Slowdown) bool { return slow.Rank > workers })
	return platform
}
