package mpi

import (
	"strings"
	"testing"
)

func getenvOf(environment string) func(string) string {
	variables := map[string]string{}
	for setting := range strings.FieldsSeq(environment) {
		name, value, _ := strings.Cut(setting, "=")
		variables[name] = value
	}
	return func(name string) string { return variables[name] }
}

func TestDetect(t *testing.T) {
	const step = "SLURM_STEP_ID=0 SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 "
	for environment, want := range map[string]Launch{
		"": {},
		"SLURM_JOB_ID=4 SLURM_PROCID=0 SLURM_NTASKS=8":                   {},
		"SLURM_STEP_ID=4294967290 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=4": {},
		"SLURM_STEP_ID=0 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1":          {},

		"OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=1":                    {openMPILauncher, 0, 1},
		step + "OMPI_COMM_WORLD_RANK=5 OMPI_COMM_WORLD_SIZE=8 PMIX_RANK=5": {openMPILauncher, 5, 8},
		step + "PMI_RANK=5 PMI_SIZE=8 MPI_LOCALNRANKS=4":                   {hydraLauncher, 5, 8},
		"PMI_ID=2 MPI_LOCALNRANKS=4":                                       {hydraLauncher, 2, 0},
		step:                                                               {srunPlain, 1, 2},
		step + "PMIX_RANK=1":                                               {srunPMIx, 1, 2},
		step + "PMI_RANK=1 PMI_SIZE=2":                                     {srunPMI2, 1, 2},
		"PMI_RANK=1 PMI_SIZE=2":                                            {otherPMI, 1, 2},
		"PMIX_RANK=3":                                                      {otherPMIx, 3, 0},

		step + "MV2_COMM_WORLD_RANK=3 MV2_COMM_WORLD_SIZE=4 PMI_ID=3": {rshLauncher, 3, 4},
		"MPIRUN_RANK=3 MPIRUN_NPROCS=4":                               {rshLauncher, 3, 4},
		step + "FLUX_TASK_RANK=3 FLUX_JOB_SIZE=4 PMI_RANK=3":          {fluxLauncher, 3, 4},
		"FLUX_TASK_RANK=0 FLUX_JOB_SIZE=1":                            {},
		"JSM_NAMESPACE_RANK=3 JSM_NAMESPACE_SIZE=4 PMIX_RANK=3":       {jsrunLauncher, 3, 4},
		"MP_CHILD=3 MP_PROCS=4":                                       {poeLauncher, 3, 4},
		"MP_PROCS=4":                                                  {},
		"PALS_RANKID=3":                                               {palsLauncher, 3, 0},
		step + "PALS_RANKID=1 PMI_RANK=1 PMI_SIZE=2":                  {srunPMI2, 1, 2},
		"ALPS_APP_PE=3":                                               {alpsLauncher, 3, 0},
		"PMI_ID=3":                                                    {otherPMI, 3, 0},
	} {
		got, launched := detect(getenvOf(environment))
		if got != want || launched != (want != Launch{}) {
			t.Errorf("%q: got %v, %v; want %v", environment, got, launched, want)
		}
	}
}

func TestOnlyImpossibleLaunchesAreRefusedEarly(t *testing.T) {
	for _, c := range []struct {
		launcher, library string
		slurmPMI, want    bool
	}{
		{srunPlain, "Open MPI 4.1.4", false, true},
		{srunPMI2, "Open MPI 4.1.4", false, true},
		{srunPMI2, "Open MPI 4.1.4", true, false},
		{srunPMIx, "Open MPI 4.1.4", false, false},
		{hydraLauncher, "Open MPI 4.1.4", true, true},
		{srunPlain, "MPICH 4.0.2", false, false},
	} {
		if got := (Launch{c.launcher, 0, 2}).cannotInit(c.library, func() bool { return c.slurmPMI }); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestAgrees(t *testing.T) {
	none, pals := getenvOf(""), getenvOf("PALS_LOCAL_SIZE=4")
	if (Launch{Size: 3}).agrees(1, none) || (Launch{Rank: 1}).agrees(1, none) || (Launch{}).agrees(1, pals) {
		t.Error("a rank that was left alone was accepted")
	}
	if !(Launch{Size: 1}).agrees(1, pals) || !(Launch{Rank: 1, Size: 3}).agrees(3, none) {
		t.Error("a whole job was refused")
	}
}

func TestShortVersion(t *testing.T) {
	for description, want := range map[string]string{
		"Open MPI v4.1.4, package: Debian OpenMPI, ident: 4.1.4": "Open MPI 4.1.4",
		"MPICH Version:\t4.0.2\nMPICH Release date:\tThu, Apr":   "MPICH 4.0.2",
	} {
		if got := shortVersion(description); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
