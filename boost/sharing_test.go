package boost

import (
	"bytes"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/gridboost/gridboost/boost/internal/tablepool"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

// unreliableNetwork carries the offers of one round. Each is lost, or reaches a worker at some later exchange.
type unreliableNetwork struct {
	random   *rand.Rand
	inFlight [][][]byte // by receiver
	heard    [][]byte   // by worker
	beaten   int        // counts the results that split nothing
}

func (n *unreliableNetwork) exchange(t *testing.T, j *job, worker int) farm.Exchange {
	return func(own []byte) []byte {
		for receiver := range n.inFlight {
			if own != nil && n.random.IntN(4) > 0 {
				n.inFlight[receiver] = append(n.inFlight[receiver], own)
			}
		}
		for len(n.inFlight[worker]) > 0 && n.random.IntN(3) == 0 {
			n.heard[worker] = merged(t, j, n.heard[worker], n.inFlight[worker][0])
			n.inFlight[worker] = n.inFlight[worker][1:]
		}
		return n.heard[worker]
	}
}

func merged(t *testing.T, j *job, a, b []byte) []byte {
	if a == nil {
		return b
	}
	result, err := j.Merge(a, b)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// round has the workers search in a random order. Now and then one fails after its offers, and the next
// takes its items.
func (n *unreliableNetwork) round(t *testing.T, jobs []*job) (winner []byte) {
	n.inFlight, n.heard = make([][][]byte, len(jobs)), make([][]byte, len(jobs))
	size := jobs[0].Plan().Items
	for _, worker := range n.random.Perm(len(jobs)) {
		j, items := jobs[worker], sched.Spans{{From: worker * size / len(jobs), To: (worker + 1) * size / len(jobs)}}
		if n.random.IntN(2) == 0 {
			_ = j.Prepare(items) // It never fails.
		}
		result, err := j.Work(items)
		if err == nil && n.random.IntN(8) == 0 {
			result, err = jobs[(worker+1)%len(jobs)].Work(items)
		}
		if err != nil {
			t.Fatal(err)
		}
		split, _ := decodeSplit(result)
		n.beaten += bit(split.Candidate < 0)
		winner = merged(t, j, winner, result)
	}
	return winner
}

// trainSharing returns the model, and how many results split nothing. Of several workers, the first shares no bounds.
func trainSharing(t *testing.T, training Training, data *dataset, workers int) (model []byte, beaten int) {
	options, _ := training.kernelOptions()
	network, jobs := &unreliableNetwork{random: rand.New(rand.NewPCG(uint64(workers), 3))}, make([]*job, workers)
	for worker := range jobs {
		place := farm.Place{Rank: worker, Works: true, Workers: workers, Threads: 1 + worker%2}
		j, err := newJob(data, training.Settings, options, place)
		if err != nil {
			t.Fatal(err)
		}
		if jobs[worker] = j; worker > 0 {
			j.ShareBounds(network.exchange(t, j, worker))
		}
	}
	for !jobs[0].Plan().Done {
		winner := network.round(t, jobs)
		for _, j := range jobs {
			if err := j.Apply(winner); err != nil {
				t.Fatal(err)
			}
		}
	}
	return encode(t, jobs[workers-1].model()), network.beaten
}

// The images have equal features, so workers often tie with a bound that they have heard of.
func TestSharedBoundsLeaveTheModelAsItIs(t *testing.T) {
	for _, features := range []string{"basic", LBP, tableKind} {
		for _, variant := range variants {
			training := Training{Settings: Settings{Variant: variant, Rounds: 12, NoReuse: variant == Real}}
			rows := awkwardRows(140, 70, 3)
			source := must[tablepool.Source](t)(tablepool.NewSource(rows.cells(), io.Discard))
			data := training.tableDataset(rows, source.Candidates(), source, farm.Place{})
			if features != tableKind {
				training.Features = features
				in, err := training.packImages(noisyImages())
				if err == nil {
					data, err = training.openImages(in.parts, farm.Place{})
				}
				if err != nil {
					t.Fatal(err)
				}
			}
			want, _ := trainSharing(t, training, data, 1)
			for _, training.Kernel = range []string{"auto", "scan"} {
				if got, beaten := trainSharing(t, training, data, 7); !bytes.Equal(got, want) || beaten == 0 {
					t.Errorf("%s, %s, %s: %d results were beaten, and the model is\n%s\nwant\n%s",
						features, variant, training.Kernel, beaten, got, want)
				}
			}
		}
	}
}
