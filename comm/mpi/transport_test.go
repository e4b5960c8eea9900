//go:build cgo

package mpi

import (
	"fmt"
	"testing"
)

func printTransport(w *World) error {
	_, err := fmt.Printf("transport %q\n", w.Transport())
	return err
}

func TestTransportIsNeverGuessed(t *testing.T) {
	for maps, want := range map[string]string{
		"/l/mca_btl_tcp.so\n/l/mca_pml_ob1.so\n/l/mca_btl_self.so\n/l/mca_btl_tcp.so": "pml ob1, btl self,tcp",

		"/l/mca_btl_tcp.so\n/l/mca_pml_ucx.so": "pml ucx",
		"/l/mca_mtl_ofi.so\n/l/mca_pml_cm.so":  "pml cm, mtl ofi",
		"/l/mca_pml_ob1.so\n/l/mca_pml_ucx.so": "",
		"/l/libmpi.so\n/l/mca_btl_ofi.so":      "",
	} {
		if got := openMPIComponents(maps); got != want {
			t.Errorf("%q gave %q, want %q", maps, got, want)
		}
	}
	if got := mpichDevice("Intel(R) MPI Library 2021.10"); got != "" {
		t.Errorf("a library that names no device gave %q", got)
	}
}
