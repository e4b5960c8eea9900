package farm

import "time"

// Record says where a job's time went, in wall-clock seconds.
type Record struct {
	// Setup and Rounds together cover the job from Began up to its last result.
	Began  time.Time
	Setup  float64
	Rounds []float64
	// SetupParts sum to Setup.
	SetupParts SetupParts
	// Resumed counts the rounds that came from a checkpoint. They are not among the Rounds.
	Resumed int
	// Lost lists the ranks that had died, stalled or left by the end. They are not among the Workers.
	Lost []int
	// Master is rank 0, which is among the Workers too if it worked.
	Master  Worker
	Workers []Worker
	// Message is rank 0's usual time for a request, and Worthwhile the number of workers worth
	// using at that cost. Each is zero if unknown.
	Message    float64
	Worthwhile int
	// Idle counts the workers that were left without items at the end, as they would not have shortened a round.
	Idle int
	// Simulated says that the ranks were virtual, and so are all times.
	Simulated bool
}

// SetupParts are the seconds of set-up on rank 0. Its first round may begin while other ranks are still
// receiving or preparing, which Worker.Sending and Worker.Preparing show.
type SetupParts struct {
	// Joining lasts until all ranks have said hello, and Reading is App.Load with the reading of a checkpoint.
	Joining, Reading float64
	// Sending gets the data on its way to the hosts, and Preparing is App.Open with the replay of a checkpoint.
	Sending, Preparing float64
}

// Worker is one rank's part in a job. Compute, Comm and Wait cover its time from the first round on.
type Worker struct {
	Rank    int    `json:"rank"`
	Host    string `json:"host"`
	Site    string `json:"site,omitempty"`
	Threads int    `json:"threads"`
	// Processors is how many the job's ranks on its host may use together.
	Processors int `json:"host_processors,omitempty"`
	// Processor is the model name, and CPUs the rank's binding, such as "0-3,8". A virtual rank has neither.
	Processor string `json:"processor,omitempty"`
	CPUs      string `json:"cpus,omitempty"`
	// Sending is the rank's time for sending or receiving the data, and Preparing is as in SetupParts.
	Sending   float64 `json:"sending_s,omitempty"`
	Preparing float64 `json:"preparing_s,omitempty"`
	// Items is what it holds at the end.
	Items   int     `json:"features"`
	Compute float64 `json:"compute_s"`
	// Comm is the time for sending and handling messages, and for applying results, while not computing.
	Comm float64 `json:"comm_s"`
	Wait float64 `json:"wait_s"`
	// RoundCompute is Compute round by round.
	RoundCompute []float32 `json:"round_compute_s"`
	// CPU is the processor time of the rank's process from the first round on.
	CPU        float64          `json:"cpu_s"`
	PeakMemory int64            `json:"peak_memory"`
	Counts     map[string]int64 `json:"counts,omitempty"`
}

// Imbalance is the largest compute time over the mean.
func (r *Record) Imbalance() float64 {
	var largest, sum float64
	for _, w := range r.Workers {
		largest, sum = max(largest, w.Compute), sum+w.Compute
	}
	if sum == 0 {
		return 1
	}
	return largest * float64(len(r.Workers)) / sum
}

// Efficiency is the workers' time computing over their time in the job, from the first round on.
func (r *Record) Efficiency() float64 {
	var computing, allocated float64
	for _, w := range r.Workers {
		computing, allocated = computing+w.Compute, allocated+w.Compute+w.Comm+w.Wait
	}
	if allocated == 0 {
		return 0
	}
	return computing / allocated
}
