package host

import (
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
)

// unlimited stands for a limit that is absent or cannot be read.
const unlimited int64 = math.MaxInt64

// memoryRoom is the least of what Linux calls available and the room under every control group's limit.
func memoryRoom(root fs.FS) int64 {
	room := unlimited
	if kibibytes, found := entry(read(root, "proc/meminfo"), "MemAvailable:"); found {
		room = kibibytes << 10
	}
	for _, group := range controlGroups(root, "memory") {
		room = min(room,
			groupRoom(root, group, "memory.max", "memory.current", ""),
			groupRoom(root, group, "memory.high", "memory.current", ""),
			groupRoom(root, group, "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"))
	}
	return room
}

// ulimitRoom is what ulimit -v and ulimit -d leave to this process, beside so many bytes.
func ulimitRoom(root fs.FS, reserved int64) int64 {
	room, status := unlimited, read(root, "proc/self/status")
	limits := strings.NewReplacer("Max address space", "VmSize:", "Max data size", "VmData:").
		Replace(read(root, "proc/self/limits"))
	for _, key := range []string{"VmSize:", "VmData:"} {
		if limit, found := entry(limits, key); found {
			kibibytes, _ := entry(status, key)
			room = min(room, max(limit-kibibytes<<10-reserved, 0))
		}
	}
	return room
}

// groupRoom counts the page cache as room, because the kernel drops it before it kills.
func groupRoom(root fs.FS, group, limitFile, usageFile, statPrefix string) int64 {
	const noLimitInVersion1 = 1 << 62 // it reports a number just under 2⁶³
	limit, found := number(read(root, group, limitFile))
	if !found || limit >= noLimitInVersion1 {
		return unlimited
	}
	usage, _ := number(read(root, group, usageFile))
	stat := read(root, group, "memory.stat")
	active, _ := entry(stat, statPrefix+"active_file")
	inactive, _ := entry(stat, statPrefix+"inactive_file")
	return max(limit-max(usage-active-inactive, 0), 0)
}

// cpuQuota is the tightest quota of any control group, in processors, or 0.
func cpuQuota(root fs.FS) float64 {
	tightest := 0.0
	for _, group := range controlGroups(root, "cpu") {
		quotaText, periodText, version2 := strings.Cut(read(root, group, "cpu.max"), " ")
		if !version2 {
			quotaText, periodText = read(root, group, "cpu.cfs_quota_us"), read(root, group, "cpu.cfs_period_us")
		}
		quota, _ := number(quotaText)
		period, _ := number(periodText)
		if quota <= 0 || period <= 0 {
			continue
		}
		if cpus := float64(quota) / float64(period); tightest == 0 || cpus < tightest {
			tightest = cpus
		}
	}
	return tightest
}

// controlGroups lists the directories of this process's groups and their visible ancestors,
// in version 2 and in the version 1 hierarchy of the given controller.
func controlGroups(root fs.FS, controller string) []string {
	hasController := func(list string) bool { return slices.Contains(strings.Split(list, ","), controller) }
	groupByType := map[string]string{}
	for line := range strings.Lines(read(root, "proc/self/cgroup")) {
		switch fields := strings.SplitN(strings.TrimSpace(line), ":", 3); {
		case len(fields) < 3:
		case fields[1] == "":
			groupByType["cgroup2"] = fields[2]
		case hasController(fields[1]):
			groupByType["cgroup"] = fields[2]
		}
	}
	var directories []string
	for line := range strings.Lines(read(root, "proc/self/mountinfo")) {
		before, after, _ := strings.Cut(line, " - ")
		mount, filesystem := strings.Fields(before), strings.Fields(after)
		if len(mount) < 5 || len(filesystem) < 3 {
			continue
		}
		group, member := groupByType[filesystem[0]]
		if !member || (filesystem[0] == "cgroup" && !hasController(filesystem[2])) {
			continue
		}
		// A container mounts only its own part of the hierarchy.
		mountedGroup, mountPoint := mount[3], strings.TrimPrefix(mount[4], "/")
		below, visible := strings.CutPrefix(group+"/", strings.TrimSuffix(mountedGroup, "/")+"/")
		if !visible {
			continue
		}
		for below = path.Clean(below); below != "." && below != "/"; below = path.Dir(below) {
			directories = append(directories, path.Join(mountPoint, below))
		}
		directories = append(directories, mountPoint)
	}
	return directories
}

// slurmMemory is the job's allowance on this node, which Slurm may enforce without control groups.
func slurmMemory(getenv func(string) string) int64 {
	if mebibytes, _ := number(getenv("SLURM_MEM_PER_NODE")); mebibytes > 0 {
		return mebibytes << 20
	}
	mebibytes, _ := number(getenv("SLURM_MEM_PER_CPU"))
	cpus, _ := number(getenv("SLURM_CPUS_ON_NODE"))
	if mebibytes > 0 && cpus > 0 {
		return mebibytes * cpus << 20
	}
	return unlimited
}

// read returns nothing for a file that cannot be read: which files exist varies between systems.
func read(root fs.FS, elements ...string) string {
	content, _ := fs.ReadFile(root, path.Join(elements...))
	return string(content)
}

func number(text string) (int64, bool) {
	value, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil {
		return 0, false
	}
	return value, true
}

// entry finds the number after key in a table of one key and value a line.
func entry(table, key string) (int64, bool) {
	for line := range strings.Lines(table) {
		if fields := strings.Fields(line); len(fields) >= 2 && fields[0] == key {
			return number(fields[1])
		}
	}
	return 0, false
}
