package cli

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/internal/host"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

// maxThreads is far above any machine's processors.
const maxThreads = 4096

// farmFlags are the flags of every command that runs on the master-worker runtime.
type farmFlags struct {
	config      farm.Config
	memory      host.Bytes
	slow, sites []string
}

func (f *farmFlags) register(flags *pflag.FlagSet) {
	c := &f.config
	flags.StringVar(&c.Sched.Policy, "sched", "auto", "how chunks are dealt: "+strings.Join(sched.Policies(), ", "))
	flags.IntVar(&c.Sched.Chunk, "chunk", 0, "features in a chunk, or in the smallest where sizes vary (default: chosen by the policy)")
	flags.Float64Var(&c.Sched.Spread, "spread", 1, "for fsc and fac: the standard deviation of a feature's time, over its mean")
	flags.Float64Var(&c.Sched.RequestCost, "request-cost", 1, "for fsc: the time of a request, over the mean time of a feature")
	flags.StringVar((*string)(&c.Topology), "topology", string(farm.Master), "who picks the winner: master, tree, elect or space")
	flags.StringArrayVar(&f.sites, "site", nil, "`NAME=MEMBERS` puts ranks (1-8) or hosts (node*) into a site; repeatable (default: by host name)")
	flags.BoolVar(&c.Retire, "retire", false, "let workers rest when more of them are not worth using")
	flags.BoolVar(&c.MasterWorks, "master-works", false, "let rank 0 search too")
	flags.IntVar(&c.Threads, "threads", 0, "threads on each rank (default: its share of the processors)")
	flags.Var(&f.memory, "memory", "budget of each rank, such as 1GiB (default: its share of the free memory)")
	flags.Lookup("memory").DefValue = "0"
	flags.StringArrayVar(&f.slow, "slow", nil, "for experiments: `RANK:FACTOR[@ROUND]` makes a rank take longer; repeatable")
	flags.DurationVar(&c.StallTimeout, "stall-timeout", 30*time.Second, "how long a rank may give no sign of life")
}

// resolve checks the flags, and fits the Go runtime to them.
func (f *farmFlags) resolve(flags *pflag.FlagSet) (farm.Config, error) {
	c := f.config
	c.Memory = int64(f.memory)
	switch {
	case c.Threads < 0 || c.Threads > maxThreads:
		return c, fmt.Errorf("--threads %d is out of range: give 1 to %d", c.Threads, maxThreads)
	case c.Sched.Spread == 0 || c.Sched.RequestCost == 0:
		return c, errors.New("--spread and --request-cost must be more than 0")
	case c.StallTimeout < 100*time.Millisecond:
		return c, errors.New("--stall-timeout must be at least 100ms")
	case flags.Changed("memory") && c.Memory == 0:
		return c, errors.New("--memory 0 leaves no room: give a size such as 1GiB")
	}
	for _, text := range f.slow {
		s, err := farm.ParseSlowdown(text)
		if err != nil {
			return c, fmt.Errorf("--slow: %w", err)
		}
		c.Slow = append(c.Slow, s)
	}
	for _, text := range f.sites {
		s, err := farm.ParseSite(text)
		if err != nil {
			return c, fmt.Errorf("--site: %w", err)
		}
		c.Sites = append(c.Sites, s)
	}
	// The goroutine that waits for messages must not keep a computing one from starting.
	runtime.GOMAXPROCS(max(runtime.NumCPU(), c.Threads) + 1)
	return c, nil
}
