// This library stands in for a faulty network. The compiler's command line defines FROM, TO and NTH.
#include <mpi.h>

static void flip(const void *data, int length, int to) {
	static int seen;
	int rank;
	PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
	if (rank == FROM && to == TO && length > 1024 && ++seen == NTH)
		((char *)data)[length / 2] ^= 4;
}

int MPI_Isend(const void *data, int length, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request *request) {
	flip(data, length, to);
	return PMPI_Isend(data, length, type, to, tag, comm, request);
}

int MPI_Issend(const void *data, int length, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request *request) {
	flip(data, length, to);
	return PMPI_Issend(data, length, type, to, tag, comm, request);
}
