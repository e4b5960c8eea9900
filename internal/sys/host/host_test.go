package host

import (
	"encoding/json"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestProbeDescribesThisProcess(t *testing.T) {
	info := Probe()
	if info.Name == "" || len(info.CPUs) != runtime.NumCPU() {
		t.Errorf("got %+v", info)
	}
	if runtime.GOOS == "linux" && (info.Memory <= 0 || PeakResident() < 1<<20 || CPUTime() <= 0) {
		t.Errorf("memory %d, peak %d, time %v", info.Memory, PeakResident(), CPUTime())
	}
	var decoded Info
	encoded, _ := json.Marshal(info)
	if err := json.Unmarshal(encoded, &decoded); err != nil || !reflect.DeepEqual(decoded, info) {
		t.Errorf("JSON turned %+v into %+v: %v", info, decoded, err)
	}
}

func TestThreads(t *testing.T) {
	on := func(name string, cpus ...int) Info { return Info{Name: name, CPUs: cpus} }
	four := on("a", 0, 1, 2, 3)
	limited := Info{Name: "a", CPUs: []int{0, 1, 2, 3, 4, 5, 6, 7}, CPUQuota: 2.5}
	for name, c := range map[string]struct {
		ranks       []Info
		masterWorks bool
		want        []int
	}{
		"alone":          {[]Info{four}, true, []int{4}},
		"idle master":    {[]Info{four, four, four}, false, []int{1, 2, 2}},
		"remainder":      {[]Info{four, four, four}, true, []int{2, 1, 1}},
		"oversubscribed": {[]Info{on("a", 0), on("a", 0)}, true, []int{1, 1}},
		"two hosts":      {[]Info{four, on("b", 0, 1, 2, 3)}, true, []int{4, 4}},
		"sockets":        {[]Info{on("a", 0, 1), on("a", 2, 3), on("a", 0, 1)}, true, []int{1, 2, 1}},
		"nested masks":   {[]Info{four, on("a", 0, 1)}, true, []int{2, 2}},
		"quota":          {[]Info{limited, limited}, true, []int{2, 1}},
	} {
		working := slices.Repeat([]bool{true}, len(c.ranks))
		working[0] = c.masterWorks
		if got := Threads(c.ranks, working); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestMemoryShares(t *testing.T) {
	a := Info{Name: "a", Memory: 100}
	got := MemoryShares([]Info{a, a, a, {Name: "b", Memory: 70}, {Name: "c"}}, []bool{false, true, true, true, true})
	if want := []int64{0, 50, 50, 70, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLimits(t *testing.T) {
	for name, c := range map[string]struct {
		files  map[string]string
		memory int64
		quota  float64
	}{
		"nothing readable": {nil, unlimited, 0},
		"no groups":        {map[string]string{"proc/meminfo": "MemTotal: 9 kB\nMemAvailable:   4 kB\n"}, 4096, 0},
		"version 2, limits on the parent": {map[string]string{
			"proc/meminfo":           "MemAvailable: 4 kB\n",
			"proc/self/cgroup":       "0::/job/step\n",
			"proc/self/mountinfo":    "1 0 0:1 / /cg rw shared:4 - cgroup2 cgroup2 rw\n",
			"cg/job/step/memory.max": "max\n",
			"cg/job/step/cpu.max":    "max 100000\n",
			"cg/job/memory.max":      "1000\n",
			"cg/job/memory.current":  "900\n",
			"cg/job/memory.stat":     "anon 400\nactive_file 200\ninactive_file 300\n",
			"cg/job/cpu.max":         "150000 100000\n",
		}, 600, 1.5},
		"version 1 in a container": {map[string]string{
			"proc/self/cgroup": "4:memory:/box/inner\n2:cpu,cpuacct:/box\n0::/\n",
			"proc/self/mountinfo": "1 0 0:1 /box /cg/memory rw - cgroup cgroup rw,memory\n" +
				"2 0 0:2 /box /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n",
			"cg/memory/memory.limit_in_bytes":       "9223372036854771712\n",
			"cg/memory/inner/memory.limit_in_bytes": "1000\n",
			"cg/memory/inner/memory.usage_in_bytes": "500\n",
			"cg/memory/inner/memory.stat":           "inactive_file 1\ntotal_inactive_file 200\n",
			"cg/cpu/cpu.cfs_quota_us":               "200000\n",
			"cg/cpu/cpu.cfs_period_us":              "100000\n",
		}, 700, 2},
	} {
		root := fstest.MapFS{}
		for path, content := range c.files {
			root[path] = &fstest.MapFile{Data: []byte(content)}
		}
		if memory, quota := memoryRoom(root), cpuQuota(root); memory != c.memory || quota != c.quota {
			t.Errorf("%s: got %d bytes and %v processors, want %d and %v", name, memory, quota, c.memory, c.quota)
		}
	}
}

func TestSlurmMemory(t *testing.T) {
	for want, variables := range map[int64]map[string]string{
		unlimited: {"SLURM_MEM_PER_NODE": "0"},
		2 << 30:   {"SLURM_MEM_PER_NODE": "2048"},
		4 << 30:   {"SLURM_MEM_PER_CPU": "512", "SLURM_CPUS_ON_NODE": "8"},
	} {
		if got := slurmMemory(func(name string) string { return variables[name] }); got != want {
			t.Errorf("%v: got %d, want %d", variables, got, want)
		}
	}
}

func TestBytes(t *testing.T) {
	for text, want := range map[string]Bytes{
		"0": 0, "4096": 4096, "010": 10, "1GiB": 1 << 30, "512mib": 512 << 20, "2G": 2 << 30, "1.5GB": 15e8,
		"1.5 GiB": 3 << 29,
	} {
		var got Bytes
		if err := got.Set(text); err != nil || got != want {
			t.Errorf("Set(%q) gave %d, %v; want %d", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"": "not a size", "GiB": "not a size", "1,5G": "not a size", "1.2.3G": "not a size", "1e9": "not a size",
		"-1G": "negative", "2 gigs": "unknown unit", "1.5": "add a unit", "99999999TiB": "too large",
	} {
		if err := new(Bytes).Set(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Set(%q) gave %v, want %q", text, err, want)
		}
	}
	for size, want := range map[Bytes]string{0: "0", 1023: "1023 B", 1<<20 - 1: "1 MiB", 3 << 29: "1.5 GiB"} {
		if got := size.String(); got != want {
			t.Errorf("%d prints as %q, want %q", int64(size), got, want)
		}
	}
}

func TestAUlimitBindsEachRankAndNotTheirHost(t *testing.T) {
	for limits, want := range map[string]int64{
		"Max data size unlimited unlimited bytes\nMax address space unlimited unlimited bytes\n": unlimited,
		"Max data size unlimited unlimited bytes\nMax address space 9216 unlimited bytes\n":      4072,
		"Max data size 3072 9999 bytes\nMax address space 9216 unlimited bytes\n":                1000,
		"Max address space 100 100 bytes\n":                                                      0,
	} {
		root := fstest.MapFS{
			"proc/self/limits": {Data: []byte(limits)},
			"proc/self/status": {Data: []byte("VmSize:\t 5 kB\nVmData:\t 2 kB\n")},
		}
		if got := ulimitRoom(root, 24); got != want {
			t.Errorf("%q leaves %d bytes, want %d", limits, got, want)
		}
	}
	ranks := []Info{{Memory: 100, HostMemory: 900}, {Memory: 400, HostMemory: 900}, {Memory: 900}}
	if got := MemoryShares(ranks, []bool{true, true, true}); !slices.Equal(got, []int64{100, 300, 300}) {
		t.Errorf("the shares are %v, want 100, 300 and 300", got)
	}
}
