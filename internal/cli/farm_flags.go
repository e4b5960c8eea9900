package cli

import (
	"cmp"
	"errors"
	"runtime"
	"time"

	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/internal/sys/safefile"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

var topologies = []farm.Topology{farm.Auto, farm.Master, farm.Tree, farm.Elect, farm.Space}

// schedFlags say how work is scheduled, in a real run or a simulated one.
type schedFlags struct {
	config farm.Config
	slow   []string
}

// register takes the name of what the job schedules, such as "feature", and the default topology.
func (d *schedFlags) register(flags *pflag.FlagSet, item string, topology farm.Topology) {
	c := &d.config
	addChoice(flags, &c.Sched.Policy, "sched", "auto", "the `policy` that schedules the chunks", sched.Policies()...)
	flags.IntVar(&c.Sched.Chunk, "chunk", 0,
		item+"s in a chunk, or in the smallest where sizes vary (default: chosen by the policy)")
	flags.Float64Var(&c.Sched.Spread, "spread", 1,
		"for fsc and fac: the standard deviation of the "+item+"s' times, over their mean")
	flags.Float64Var(&c.Sched.RequestCost, "request-cost", 1,
		"for fsc: the time of a request, over the "+item+"s' mean time")
	addChoice(flags, &c.Topology, "topology", topology, "the `layout` in which results are merged", topologies...)
	flags.BoolVar(&c.MasterWorks, "master-works", false, "let rank 0 work too")
	flags.BoolVar(&c.Retire, "retire", false, "leave workers idle when more of them are not worth using")
	flags.StringArrayVar(&d.slow, "slow", nil,
		"for experiments: `RANK:FACTOR[@ROUND]` makes a rank take longer; repeatable")
}

// resolve checks the flags, and completes config.
func (d *schedFlags) resolve() (err error) {
	if d.config.Sched.Spread == 0 || d.config.Sched.RequestCost == 0 {
		return errors.New("--spread and --request-cost must be more than 0")
	}
	d.config.Slow, err = parseEach("--slow", d.slow, parseSlowdown)
	return err
}

func addSites(flags *pflag.FlagSet, sites *[]string) {
	flags.StringArrayVar(sites, "site", nil,
		"`NAME=MEMBERS` puts ranks (1-8) or hosts (node*) into a site; repeatable (default: by host name)")
}

// farmFlags are the flags of every command that runs on the master-worker runtime.
type farmFlags struct {
	schedFlags
	memory     host.Bytes
	sites      []string
	timeLimit  durationFlag
	statusFile string
	trace      string
	virtual    virtualFlags
	// traced is set on rank 0 when a job with --trace has finished.
	traced *farm.Trace
}

// register adds the flags to a command's own, to be listed under a heading of theirs.
func (f *farmFlags) register(own *pflag.FlagSet, item string) {
	c, flags := &f.config, newFlagSet()
	f.schedFlags.register(flags, item, farm.Auto)
	addSites(flags, &f.sites)
	addThreads(flags, &c.Threads)
	flags.Var(&f.memory, "memory", "budget of each rank, such as 1GiB (default: its share of the free memory)")
	flags.Lookup("memory").DefValue = "0"
	c.StallTimeout, c.Checkpoints.Every = 30*time.Second, 30*time.Second
	flags.StringVar(&c.Checkpoints.Path, "checkpoint", "", "save to this `file`, and resume from it if it exists")
	flags.Var((*durationFlag)(&c.Checkpoints.Every), "checkpoint-every",
		"the time between checkpoints; 0s is every round")
	flags.Var(&f.timeLimit, "time-limit", "save and stop with status 75 after this long, such as 55m")
	flags.BoolVar(&c.Survive, "survive", false, "carry on when workers die or stall")
	flags.Var((*durationFlag)(&c.StallTimeout), "stall-timeout", "how long a rank may give no sign of life")
	flags.StringVar(&f.statusFile, "status-file", "", "a `file` that reads \"running\", and at the end the exit status")
	flags.StringVar(&f.trace, "trace", "", "a `file` for every rank's computing, messages and waiting, for Perfetto")
	flags.IntVar(&c.Workers, "workers", 0, "use this many workers, and leave the other ranks idle (default: all)")
	flags.StringVar(&c.WorkersFile, "workers-file", "", "watch this `file` for a new number of workers")
	flags.VisitAll(func(flag *pflag.Flag) { annotate(flag, runtimeNote) })
	own.AddFlagSet(flags)
}

// outputs lists the files that the runtime writes, except the status file.
func (f *farmFlags) outputs() []namedPath {
	paths := []namedPath{{"--trace", f.trace}}
	if c := f.config.Checkpoints; c.Path != "" {
		paths = append(paths, namedPath{"--checkpoint", c.Path},
			namedPath{"the checkpoint before --checkpoint", c.Previous()})
	}
	return paths
}

// resolve checks the flags, and fits the Go runtime to them.
func (f *farmFlags) resolve(flags *pflag.FlagSet) (farm.Config, error) {
	if err := cmp.Or(checkThreads(f.config.Threads), f.schedFlags.resolve()); err != nil {
		return f.config, err
	}
	c := f.config
	if f.trace != "" {
		c.OnTrace = func(trace *farm.Trace) { f.traced = trace }
	}
	c.Memory = int64(f.memory)
	switch {
	case c.Checkpoints.Path == "" && flags.Changed("checkpoint-every"):
		return c, errors.New("--checkpoint-every needs --checkpoint")
	case c.Checkpoints.Path == "" && c.Checkpoints.Rescue == "" && f.timeLimit > 0:
		return c, errors.New("--time-limit needs --checkpoint, or the work would be lost")
	case safefile.Same(f.trace, c.WorkersFile):
		return c, errors.New("--trace and --workers-file name the same file")
	case flags.Changed("workers") && c.Workers < 1:
		return c, errors.New("--workers must be at least 1")
	case c.StallTimeout < 100*time.Millisecond:
		return c, errors.New("--stall-timeout must be at least 100ms")
	case flags.Changed("memory") && c.Memory == 0:
		return c, errors.New("--memory 0 leaves no room: give a size such as 1GiB")
	}
	var err error
	if c.Sites, err = parseEach("--site", f.sites, parseSite); err != nil {
		return c, err
	}
	// The goroutine that waits for messages must not keep a computing one from starting.
	runtime.GOMAXPROCS(max(runtime.NumCPU(), c.Threads) + 1)
	f.config = c
	return c, nil
}
