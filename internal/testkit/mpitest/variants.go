package mpitest

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// OpenMPI5 is the installation under the prefix in GRIDBOOST_TEST_OPENMPI5, which must have ULFM.
// Without that variable its tests are always skipped.
var OpenMPI5 = openMPI5(os.Getenv("GRIDBOOST_TEST_OPENMPI5"))

func openMPI5(prefix string) MPI {
	m := OpenMPI.WithEnvironment("OMPI_MCA_btl=self,sm")
	m.Name, m.Launcher, m.prefix = "openmpi5", filepath.Join(prefix, "bin", "mpirun"), prefix
	m.recovery = []string{"--with-ft", "ulfm"}
	// Its launcher accepts loopback only where there is no other interface.
	m.wrapper = []string{"unshare", "--map-root-user", "--net", "sh", "-c", `ip link set lo up && exec "$@"`, "sh"}
	return m
}

// BuildEnvironment is the environment in which go build finds this implementation.
func (m MPI) BuildEnvironment() []string {
	if m.prefix == "" {
		return os.Environ()
	}
	// Go's build cache notices a change of flags, but not of the search path.
	return append(os.Environ(), "PKG_CONFIG_PATH="+m.prefix+"/lib/pkgconfig", "CGO_CFLAGS=-O2 -I"+m.prefix+"/include")
}

// WithEnvironment adds settings of the form NAME=VALUE.
func (m MPI) WithEnvironment(settings ...string) MPI {
	m.environment = slices.Concat(m.environment, settings)
	return m
}

// Recovering is Open MPI in the mode in which a job outlives a rank.
func (m MPI) Recovering() MPI {
	m.options = slices.Concat(m.recovery, m.options)
	return m
}

// OverTCP is Open MPI on loopback instead of shared memory, as spawned ranks need it.
func (m MPI) OverTCP() MPI {
	// Open MPI keeps dialling a dead rank's port, which by default is the first that another job would take.
	ports := "OMPI_MCA_btl_tcp_port_min_v4=" + strconv.Itoa(20000+10*rand.IntN(1000))
	return m.WithEnvironment("OMPI_MCA_btl=self,tcp", "OMPI_MCA_btl_tcp_if_include=lo", ports)
}

// WithSlots gives Open MPI room for exactly so many ranks. MPICH has no such limit.
func (m MPI) WithSlots(slots int) MPI {
	if i := slices.Index(m.options, "--oversubscribe"); i >= 0 {
		m.options = slices.Replace(slices.Clone(m.options), i, i+1, "--host", "localhost:"+strconv.Itoa(slots))
	}
	return m.WithEnvironment("OMPI_MCA_rmaps_base_oversubscribe=0")
}

// Through gives the launcher's arguments to a script, which finds the launcher in MPIRUN.
func (m MPI) Through(script string) MPI {
	m.script = script
	return m
}
