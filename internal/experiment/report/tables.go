package report

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/sys/csvtext"
)

// table is text in rows, of which the first is the header.
type table [][]string

func header(names string) table { return table{strings.Split(names, ",")} }

func (t table) csv() ([]byte, error) {
	var file bytes.Buffer
	err := csvtext.Write(&file, t)
	return file.Bytes(), err
}

func integers(values ...int) []string { return each(values, strconv.Itoa) }

func reals(values ...float64) []string {
	return each(values, func(value float64) string { return strconv.FormatFloat(value, 'g', 7, 64) })
}

const methodColumns = "policy,topology,kernel,isa,slow,master_works,chunk,threads"

func (m method) cells() []string {
	return append([]string{m.Policy, m.Topology, m.Kernel, m.ISA, m.Slow, strconv.FormatBool(m.MasterWorks)},
		integers(m.Chunk, m.Threads)...)
}

// simulatedColumns are in every CSV file.
const simulatedColumns = ",simulated,platform"

func simulatedCells(run record.File) []string {
	return []string{strconv.FormatBool(run.Simulated), platformOf(run.Run)}
}

const popColumns = "parallel_efficiency,load_balance,communication_efficiency"

func (s spread) cells() []string { return reals(s.Median, s.Least, s.Most) }

func (r *Report) summaryCSV() table {
	t := header("ranks,workers,examples,runs," + methodColumns +
		",oversubscribed,wall_s,wall_s_min,wall_s_max,rounds_s,rounds_s_min,rounds_s_max," +
		"speedup,speedup_min,speedup_max,efficiency,efficiency_min,efficiency_max,rounds_speedup,imbalance" +
		simulatedColumns + ",study,version,ranks_per_host," + popColumns +
		",computation_scalability,global_efficiency,karp_flatt")
	for _, s := range r.settings {
		karpFlatt := []string{""}
		if s.KarpFlatt != nil {
			karpFlatt = reals(s.KarpFlatt.Median)
		}
		t = append(t, slices.Concat(integers(s.Ranks, s.Workers, s.Runs[0].Examples, len(s.Runs)),
			s.cells(), []string{strconv.FormatBool(s.Oversubscribed)},
			s.Wall.cells(), s.Rounds.cells(), s.Speedup.cells(), s.Efficiency.cells(),
			reals(s.RoundsSpeedup.Median, s.Imbalance.Median), simulatedCells(s.Runs[0]),
			[]string{s.Study, s.Version}, integers(s.RanksPerHost),
			reals(s.Parallel.Median, s.LoadBalance.Median, s.Communication.Median),
			reals(s.Scalability.Median, s.Global.Median), karpFlatt))
	}
	return t
}

func (r *Report) runsCSV() table {
	t := header("run,ranks,workers,examples,rounds,resumed_from,lost_ranks,worthwhile_workers," + methodColumns +
		",wall_s,setup_s,rounds_s,imbalance,message_s,oversubscribed,job_id,model_sha256,idle_workers" +
		simulatedColumns + ",study,version,commit,processor,binding,transport,ranks_per_host," + popColumns +
		",launch_s,reading_s,sending_s,preparing_s")
	for _, run := range r.Runs {
		parts := make([]string, 4)
		if p := run.SetupParts; p != (record.SetupParts{}) {
			parts = reals(p.Launch, p.Reading, p.Sending, p.Preparing)
		}
		t = append(t, slices.Concat([]string{run.Path},
			integers(run.Ranks, workersOf(run.Run), run.Examples, len(run.Rounds)),
			integers(run.ResumedFrom, len(run.Lost), run.Worthwhile), methodOf(run).cells(),
			reals(run.Wall, run.Setup, run.RoundsSeconds(), run.Imbalance, run.Message),
			[]string{strconv.FormatBool(run.Oversubscribed()), run.JobID, run.ModelHash},
			integers(run.Idle), simulatedCells(run),
			[]string{run.Study, run.Version, run.Commit, run.Processor, run.Binding, run.Transport},
			integers(run.RanksPerHost), reals(run.POP.Parallel, run.POP.LoadBalance, run.POP.Communication), parts))
	}
	return t
}

func (r *Report) workersCSV() table {
	t := header("run,host,site,rank,threads,features,compute_s,comm_s,wait_s" + simulatedColumns)
	for _, run := range r.Runs {
		for _, w := range run.Workers {
			t = append(t, slices.Concat([]string{run.Path, w.Host, w.Site},
				integers(w.Rank, w.Threads, w.Items), reals(w.Compute, w.Comm, w.Wait), simulatedCells(run)))
		}
	}
	return t
}

func (r *Report) roundsCSV() table {
	t := header("run,round,seconds,error,train_error" + simulatedColumns + ",validation_loss")
	for _, run := range r.Runs {
		for i, round := range run.Rounds {
			loss := []string{""}
			if round.ValidationLoss > 0 {
				loss = reals(round.ValidationLoss)
			}
			t = append(t, slices.Concat([]string{run.Path, strconv.Itoa(i + 1)},
				reals(round.Seconds, round.Error, round.TrainError), simulatedCells(run), loss))
		}
	}
	return t
}

func (r *Report) summaryTable() table {
	t := header("Setting,Ranks,Workers,Examples,Runs,Seconds,Speed-up,Efficiency,Imbalance")
	for _, s := range r.settings {
		t = append(t, slices.Concat([]string{s.label()},
			integers(s.Ranks, s.Workers, s.Runs[0].Examples, len(s.Runs)),
			[]string{s.Wall.show(number), s.Speedup.show(number), s.Efficiency.show(percent)},
			[]string{number(s.Imbalance.Median)}))
	}
	return t
}

func workersTable(run *record.Run) table {
	t := header("Host,Site,Rank,Threads,Features,Computing,Communicating,Waiting")
	for _, w := range run.Workers {
		t = append(t, slices.Concat([]string{w.Host, w.Site}, integers(w.Rank, w.Threads, w.Items),
			each([]float64{w.Compute, w.Comm, w.Wait}, duration)))
	}
	return t
}
