package host

import (
	"bufio"
	"io/fs"
	"os"
	"strconv"
	"strings"
)

// Processor is the model name of the host's first processor, or empty if the system does not tell.
func Processor() string { return processorName(os.DirFS("/")) }

func processorName(root fs.FS) string {
	file, err := root.Open("proc/cpuinfo")
	if err != nil {
		return ""
	}
	defer file.Close()
	// The whole file is slow to read on a host with many processors.
	for lines := bufio.NewScanner(file); lines.Scan(); {
		if key, name, _ := strings.Cut(lines.Text(), ":"); strings.TrimSpace(key) == "model name" {
			return strings.TrimSpace(name)
		}
	}
	return ""
}

// CPUList spells processor numbers, which are in ascending order, as taskset does: "0-3,8".
func CPUList(cpus []int) string {
	var ranges []string
	for len(cpus) > 0 {
		length, text := 1, strconv.Itoa(cpus[0])
		for length < len(cpus) && cpus[length] == cpus[0]+length {
			length++
		}
		if length > 1 {
			text += "-" + strconv.Itoa(cpus[length-1])
		}
		ranges, cpus = append(ranges, text), cpus[length:]
	}
	return strings.Join(ranges, ",")
}
