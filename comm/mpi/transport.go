//go:build cgo

package mpi

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

// Library is the function Library, for those who have only a World.
func (*World) Library() string { return Library() }

// Transport names what carries this rank's messages, as far as the library tells, and is empty if it does not.
// MPICH gives its device, such as "ch4:ucx". Open MPI gives the components that it has kept loaded, such as
// "pml ob1, btl self,tcp,vader", of which it uses the best that reaches each peer. Call it before Close.
func (*World) Transport() string {
	if !isOpenMPI(Library()) {
		return mpichDevice(libraryDescription())
	}
	// MPI's tool interface would load every component again, and lists settings rather than choices.
	maps, _ := os.ReadFile("/proc/self/maps") // Only Linux tells.
	return openMPIComponents(string(maps))
}

func mpichDevice(description string) string {
	_, rest, _ := strings.Cut(description, "MPICH Device:")
	device, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(device)
}

// openMPIComponents reads a list of mapped files. Open MPI unloads the components that it does not select.
func openMPIComponents(maps string) string {
	loaded := map[string][]string{}
	for _, match := range regexp.MustCompile(`/mca_(pml|btl|mtl)_(\w+)\.so`).FindAllStringSubmatch(maps, -1) {
		loaded[match[1]] = append(loaded[match[1]], match[2])
	}
	names := func(framework string) []string {
		return slices.Compact(slices.Sorted(slices.Values(loaded[framework])))
	}
	pml := names("pml")
	if len(pml) != 1 { // The components are built into the library, or were not unloaded.
		return ""
	}
	transport := "pml " + pml[0]
	if below := map[string]string{"ob1": "btl", "cm": "mtl"}[pml[0]]; len(loaded[below]) > 0 {
		transport += ", " + below + " " + strings.Join(names(below), ",")
	}
	return transport
}
