package farm

// Warning is bad news that does not end the job.
type Warning struct {
	Kind WarningKind
	Text string
}

// String is the warning as Config.Notice gets it.
func (w Warning) String() string { return "warning: " + w.Text }

// WarningKind is what a Warning is about.
type WarningKind int

// The kinds of warning.
const (
	// WarnWorkerLost says that the job goes on without a worker.
	WarnWorkerLost WarningKind = iota + 1
	// WarnPool says that the pool cannot have the number of workers that was asked for.
	WarnPool
	// WarnCheckpoint says that a checkpoint is damaged or could not be written.
	WarnCheckpoint
	// WarnInput is about the job's files, or the hosts that serve them.
	WarnInput
	// WarnMemory says that a memory budget cannot be kept.
	WarnMemory
	// WarnLauncher is about MPI or the program that started the ranks.
	WarnLauncher
)

// Warn passes a warning to OnWarning, or else to Notice.
func (c Config) Warn(kind WarningKind, text string) {
	if warning := (Warning{kind, text}); c.OnWarning != nil {
		c.OnWarning(warning)
	} else {
		c.notice(warning.String())
	}
}

func (c Config) notice(text string) {
	if c.Notice != nil {
		c.Notice(text)
	}
}
