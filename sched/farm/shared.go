package farm

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/gridboost/gridboost/internal/sys/shm"
	"github.com/gridboost/gridboost/sched/internal/virtual"
)

// Shared returns what build returns, which nobody may change afterwards. Virtual ranks, which live in one
// process, build it once for each name and version, and each is charged the time that this took.
func Shared[T any](place Place, name string, version int, build func() T) T {
	if !place.Virtual() {
		return build()
	}
	return virtual.Shared(place.driver.virtual, name, version, build)
}

// SharedBytes returns so many bytes, which fill has written into zeroed memory. Under App.ShareMemory only the
// first rank of a host that asks for a name and version calls fill, and the others map what it wrote.
// The bytes are read-only, and valid until the next call with that name. It may be called where Fetch may.
func (p Place) SharedBytes(name string, version, size int, fill func(memory []byte) error) ([]byte, error) {
	if p.driver == nil || p.driver.values.directory == nil {
		return privateBytes(size, fill)
	}
	p.driver.values.release(name)
	memory, segment, err := p.driver.obtain(name, version, size, fill)
	p.driver.values.hold(name, value{version, memory, segment})
	return memory, err
}

func privateBytes(size int, fill func(memory []byte) error) ([]byte, error) {
	memory := make([]byte, size)
	return memory, fill(memory)
}

// values has the latest version of each value that this rank shares with its host or relays to others.
type values struct {
	// directory is nil if the rank shares no memory.
	directory *shm.Directory

	// mutex keeps the job from releasing a value while the driver reads it.
	mutex  sync.Mutex
	byName map[string]value
	// trouble is why memory could not be shared, until rank 0 has been told.
	trouble error
}

// value has no memory once it is released, and no segment if its memory is private.
type value struct {
	version int
	memory  []byte
	segment *shm.Segment
}

func (v *values) hold(name string, held value) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.byName[name] = held
}

func (v *values) release(name string) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if held, found := v.byName[name]; found {
		if v.byName[name] = (value{version: held.version}); held.segment != nil {
			held.segment.Close()
		}
	}
}

// close is for a job none of whose code is running.
func (v *values) close() {
	for name := range v.byName {
		v.release(name)
	}
	if v.directory != nil {
		v.directory.Close()
	}
}

// offerMemory makes the directory that this rank's host will use, if this rank turns out to be its first.
func (d *driver) offerMemory() (address shm.Address) {
	if !d.sharesMemory() || d.virtual != nil {
		return address
	}
	if d.values.directory, d.values.trouble = shm.Create(); d.values.directory != nil {
		address = d.values.directory.Address
	}
	return address
}

func (d *driver) sharesMemory() bool {
	return d.app.ShareMemory && (d.comm.Size() > 1 || d.config.Elastic())
}

// joinHost changes to the directory of the assignment.
func (d *driver) joinHost() {
	v, address := &d.values, d.assignment.Directory
	if v.directory == nil || v.directory.Address == address {
		return
	}
	v.directory.Close()
	if v.directory = nil; address != (shm.Address{}) {
		v.directory, v.trouble = shm.Open(address)
	}
}

// obtain returns private memory if the system refuses a segment.
func (d *driver) obtain(name string, version, size int, fill func([]byte) error) ([]byte, *shm.Segment, error) {
	const longestPatience = 5
	segment, err := d.values.directory.Obtain(shm.Value{
		Name: fmt.Sprint(name, " ", version), Size: size, Fill: fill, Pause: d.pause,
		Patience: duration(min(d.monitor.Timeout/2, longestPatience)),
	})
	switch {
	case err == nil:
		return segment.Bytes, segment, nil
	case !errors.Is(err, shm.ErrUnavailable):
		return nil, nil, err
	}
	d.values.trouble = err
	memory, err := privateBytes(size, fill)
	return memory, nil, err
}

// pause waits a moment in the job's code.
func (d *driver) pause() error {
	const seconds = 200e-6
	if d.calls.offloaded.Load() > 0 {
		time.Sleep(duration(seconds))
	} else {
		d.deferOnce(waitLimit{longest: seconds, nap: seconds})
	}
	return d.calls.err()
}

// reportTrouble has rank 0 warn of ranks that keep copies of their own. No code of the job may be running.
func (d *driver) reportTrouble() {
	if d.values.trouble == nil || !d.assignment.HasNeighbours {
		return
	}
	text := fmt.Sprintf("rank %d on %s keeps its own copy of the data, and may need more than its budget: %v",
		d.assignment.Place.Rank, d.assignment.Place.Host, d.values.trouble)
	if m, isMaster := d.role.(*master); isMaster {
		m.warnOfMemory(text)
	} else {
		d.send(0, tagUnshared, []byte(text))
	}
}

func (m *master) warnOfMemory(text string) {
	if !m.warnedOfMemory {
		m.warnedOfMemory = true
		m.config.Warn(WarnMemory, text)
	}
}
