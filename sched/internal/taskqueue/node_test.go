package taskqueue

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/internal/protocol"
)

// TestScripts runs the files in testdata. Each command is followed by all that it causes, indented by two spaces.
// A task is a letter, and "1>0 request ab" is a message from rank 1 to rank 0 about the tasks a and b.
//
//	cluster RANKS POLICY CHUNK TOPOLOGY  makes the nodes; "survive" is master with point-to-point verdicts
//	start TASKS                          queues the tasks and starts every rank
//	deliver FROM TO                      delivers the messages that are on one link
//	finish RANK                          ends the batch that the rank is working on
//	adds TASK TASKS, stops TASK          say what the task's result will do
//	due                                  lets the round end at rank 0's next event
//	lose RANK, admit RANK                tell rank 0 of a failed or returning worker
//	status                               prints the queue, the pool and each rank's round
func TestScripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("there are no scripts:", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { runScript(t, path) })
	}
}

func runScript(t *testing.T, path string) {
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	c := &cluster{t: t, links: map[[2]int][]protocol.Message{}, adds: map[rune]string{}}
	lines := strings.Split(string(file), "\n")
	for i, line := range lines {
		if line == "" || line[0] == '#' || line[0] == ' ' {
			continue
		}
		var want []string
		for j := i + 1; j < len(lines) && strings.HasPrefix(lines[j], "  "); j++ {
			want = append(want, lines[j][2:])
		}
		c.transcript = nil
		if err := c.execute(strings.Fields(line)); err != nil || !slices.Equal(c.transcript, want) {
			t.Fatalf("%s:%d: %s: error %v\ngot  %q\nwant %q", path, i+1, line, err, c.transcript, want)
		}
	}
}

// cluster is the nodes of a script, with the real queue on rank 0.
type cluster struct {
	t          *testing.T
	ranks      []*rank
	queue      *Queue[rune]
	links      map[[2]int][]protocol.Message
	transcript []string

	adds     map[rune]string
	stops    string
	roundDue bool
}

func (c *cluster) execute(words []string) error {
	switch words[0] {
	case "cluster":
		return c.build(c.number(words[1]), sched.Config{Policy: words[2], Chunk: c.number(words[3])}, words[4])
	case "start":
		return c.start(words[1])
	case "deliver":
		return c.deliver(c.number(words[1]), c.number(words[2]))
	case "finish":
		return c.ranks[c.number(words[1])].finish()
	case "lose":
		return c.ranks[0].node.Lose(0, c.number(words[1]))
	case "admit":
		return c.ranks[0].node.Admit(0, c.number(words[1]), 1)
	case "adds":
		c.adds[rune(words[1][0])] = words[2]
	case "stops":
		c.stops = words[1]
	case "due":
		c.roundDue = true
	case "status":
		var rounds []int
		for _, r := range c.ranks {
			rounds = append(rounds, r.node.Round())
		}
		c.printf("unfinished %q, waiting %d, open %d, workers %v, rounds %v",
			string(c.queue.Tasks()), c.queue.Waiting(), c.ranks[0].node.Pool().Open, c.queue.Workers(), rounds)
	default:
		return fmt.Errorf("unknown command %q", words[0])
	}
	return nil
}

func (c *cluster) number(word string) int {
	n, err := strconv.Atoi(word)
	if err != nil {
		c.t.Fatal(err)
	}
	return n
}

func (c *cluster) printf(format string, args ...any) {
	c.transcript = append(c.transcript, fmt.Sprintf(format, args...))
}

func (c *cluster) build(ranks int, policy sched.Config, topology string) error {
	config := protocol.Config{Sched: policy, Topology: protocol.Topology(topology)}
	if topology == "survive" {
		config.Topology, config.PointToPoint = protocol.Master, true
	}
	layout, err := protocol.NewLayout(config, slices.Repeat([]protocol.Rank{{Weight: 1}}, ranks))
	if err != nil {
		return err
	}
	c.queue = NewQueue[rune](policy, "")
	for id := range ranks {
		r := &rank{cluster: c, id: id}
		r.node = NewNode(layout.Position(id), r, r)
		c.ranks = append(c.ranks, r)
	}
	return nil
}

func (c *cluster) add(tasks string) {
	for _, task := range tasks {
		c.queue.Add(AnyWorker, task, Terms{})
	}
}

func (c *cluster) start(tasks string) error {
	c.add(tasks)
	for _, r := range c.ranks {
		if err := r.node.Start(0, nil); err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) deliver(from, to int) error {
	link := [2]int{from, to}
	messages := c.links[link]
	if delete(c.links, link); len(messages) == 0 {
		return fmt.Errorf("rank %d has sent nothing to rank %d", from, to)
	}
	for _, m := range messages {
		if err := c.ranks[to].node.Receive(0, from, m); err != nil {
			return err
		}
	}
	return nil
}

// taskSeconds is long enough for auto to send one task a batch, and short enough for it to prefetch.
const taskSeconds = 2 * batchSeconds

// rank is the State and the Effects of one node. A batch's result is the batch itself.
type rank struct {
	*cluster
	id            int
	node          *Node
	batch         []byte
	working, done bool
}

func (r *rank) finish() error {
	if !r.working {
		return fmt.Errorf("rank %d is idle", r.id)
	}
	r.working = false
	return r.node.Worked(0, r.batch, []float64{taskSeconds * float64(len(r.batch))})
}

func (r *rank) Send(to int, m protocol.Message) {
	text := map[protocol.Kind]string{
		protocol.Ready:   "ready",
		protocol.Request: fmt.Sprintf("request %s", m.Result),
		protocol.Assign:  fmt.Sprintf("assign %s round=%d", m.Result, m.Round),
		protocol.Verdict: fmt.Sprintf("verdict %s round=%d", m.Result, m.Round),
		protocol.Admit:   fmt.Sprintf("admit log=%s", m.Log),
		protocol.Take:    "take",
		protocol.Read:    fmt.Sprintf("read round=%d", m.Round),
	}[m.Kind]
	if m.Epoch > 0 {
		text += fmt.Sprintf(" epoch=%d", m.Epoch)
	}
	r.printf("%d>%d %s", r.id, to, text)
	link := [2]int{r.id, to}
	r.links[link] = append(r.links[link], m)
}

func (r *rank) Broadcast(m protocol.Message) {
	for to := 1; to < len(r.ranks); to++ {
		r.Send(to, m)
	}
}

func (r *rank) Work(items sched.Spans, _ bool) {
	if r.working || items.Len() != len(r.batch) {
		r.t.Errorf("rank %d is given %v for the batch %s, and working is %v", r.id, items, r.batch, r.working)
	}
	r.working = true
	r.printf("%d works on %s", r.id, r.batch)
}

func (r *rank) Applied(result []byte)             { r.printf("%d applies %s", r.id, result) }
func (r *rank) Plan() protocol.Plan               { return protocol.Plan{Done: r.done} }
func (r *rank) Merge(_, _ []byte) ([]byte, error) { panic("the results of tasks are not merged") }
func (r *rank) Prepare(sched.Spans, bool) bool    { return false }
func (r *rank) Release(sched.Spans)               {}
func (r *rank) SetBatch(batch []byte)             { r.batch = batch }
func (r *rank) SetWorkers(workers []sched.Worker) { r.queue.SetWorkers(workers) }
func (r *rank) Waiting() int                      { return r.queue.Waiting() }
func (r *rank) Requeue(rank int)                  { r.queue.Requeue(rank) }

func (r *rank) Apply(result []byte) error {
	r.done = string(result) == "end"
	return nil
}

func (r *rank) Take(rank, size int) ([]byte, int) {
	tasks, err := r.queue.Take(rank, size, func(*rune) bool { return true })
	if err != nil {
		r.t.Fatal(err)
	}
	return []byte(string(tasks)), len(tasks)
}

func (r *rank) Accept(rank int, result []byte, seconds float64) error {
	tasks, _ := r.queue.Complete(rank, make([]float64, len(result)), seconds)
	if string(tasks) != string(result) {
		return fmt.Errorf("the result of %s is taken for that of %s", result, string(tasks))
	}
	r.printf("0 accepts %s from %d", result, rank)
	for _, task := range tasks {
		if r.add(r.adds[task]); string(task) == r.stops {
			r.queue.Stop()
		}
	}
	return nil
}

func (r *rank) Verdict() (result []byte, due bool, err error) {
	if r.queue.Exhausted() {
		return []byte("end"), true, nil
	}
	due, r.roundDue = r.roundDue, false
	return fmt.Appendf(nil, "r%d", r.node.Round()), due, nil
}
