package farm

import (
	"testing"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/internal/protocol"
	"github.com/gridboost/gridboost/sched/internal/tally"
)

// Work may end before its last offer is relayed. As a bound of the next round, that could hide the best result.
func TestAnOfferDoesNotOutliveItsChunk(t *testing.T) {
	ranks := local.New(2)
	d := newDriver(t.Context(), ranks[1], Config{}, App{})
	position := protocol.Position{
		Config: d.config.protocol(), Subtree: protocol.Subtree{Rank: 1}, Ranks: 2, Ancestors: []int{0},
	}
	d.node = protocol.NewNode(position, tally.New(tally.Steady(1, 2)), effects{d})
	d.started, d.exchange.on = true, true
	d.share([]byte("stale"))
	if err := d.endChunk(); err != nil {
		t.Fatal(err)
	}
	effects{d}.Work(sched.Spans{{To: 1}}, false)
	if err := d.relayExchange(); err != nil {
		t.Fatal(err)
	}
	if msg, err := ranks[0].Recv(1, comm.Tag(protocol.Offer), comm.Wait{Deadline: d.start}); err == nil {
		t.Errorf("the master was sent %q", msg.Data)
	}
}
