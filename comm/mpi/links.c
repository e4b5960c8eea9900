//go:build cgo

#include "binding.h"

#include <stdlib.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

// A link leads to the ranks from first up to the next link's first.
typedef struct {
	MPI_Comm comm;
	int first;
} link;

static link only_link, *links = &only_link;
static int link_count = 1, failures_tolerated;

void gb_link_world(MPI_Comm world) { only_link.comm = world; }
MPI_Comm gb_world(void) { return only_link.comm; }
int gb_free_world(void) { return MPI_Comm_free(&only_link.comm); }

int gb_link_parent(void) {
	int code = MPI_Comm_get_parent(&only_link.comm);
	return code == MPI_SUCCESS ? MPI_Comm_set_errhandler(only_link.comm, MPI_ERRORS_RETURN) : code;
}

int gb_spawn(char **command, int count, int first_rank) {
	link *more = realloc(links == &only_link ? NULL : links, (link_count + 1) * sizeof *more);
	if (more == NULL)
		return MPI_ERR_NO_MEM;
	links = more;
	links[0] = only_link;
	// Open MPI 5 would bind the new ranks whatever mpirun was told, and fail when the cores run out.
	MPI_Info options;
	MPI_Info_create(&options);
	MPI_Info_set(options, "bind_to", "none");
	// Rank 0 spawns alone, since the others may be busy or have failed.
	MPI_Comm comm;
	int code = MPI_Comm_spawn(command[0], command + 1, count, options, 0, MPI_COMM_SELF, &comm, MPI_ERRCODES_IGNORE);
	MPI_Info_free(&options);
	if (code != MPI_SUCCESS)
		return code;
	links[link_count++] = (link){comm, first_rank};
	return MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
}

// Left to MPI_Finalize, the links of several spawns make Open MPI 5 hang.
int gb_unlink(void) {
	int code = MPI_SUCCESS;
	for (int i = 0; i < link_count && code == MPI_SUCCESS; i++)
		if (links[i].comm != MPI_COMM_WORLD)
			code = MPI_Comm_disconnect(&links[i].comm);
	return code;
}

MPI_Comm gb_route(int *rank) {
	int i = link_count - 1;
	while (links[i].first > *rank)
		i--;
	*rank -= links[i].first;
	return links[i].comm;
}

void gb_tolerate_failures(void) { failures_tolerated = 1; }

#ifdef MPIX_ERR_PROC_FAILED
int gb_is_rank_failure(int code) {
	int class;
	return failures_tolerated && code != MPI_SUCCESS && MPI_Error_class(code, &class) == MPI_SUCCESS &&
	       (class == MPIX_ERR_PROC_FAILED || class == MPIX_ERR_PROC_FAILED_PENDING);
}
#else
int gb_is_rank_failure(int code) { return (void)code, 0; }
#endif

static int probe(link from, gb_events *events) {
	MPI_Status status;
	int code = MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, from.comm, &events->matched, &events->message, &status);
#if defined OPEN_MPI && defined MPIX_ERR_PROC_FAILED
	if (gb_is_rank_failure(code)) { // Every probe fails until the failure is acknowledged.
		events->matched = 0;
		return MPIX_Comm_failure_ack(from.comm);
	}
#endif
	if (code != MPI_SUCCESS || !events->matched)
		return code;
	events->source = from.first + status.MPI_SOURCE;
	events->tag = status.MPI_TAG;
	return MPI_Get_count(&status, MPI_BYTE, &events->length);
}

int gb_probe(gb_events *events) {
	static int turn; // The links take turns, so that a busy one starves no other.
	int code = MPI_SUCCESS;
	for (int i = 0; i < link_count && code == MPI_SUCCESS && !events->matched; i++) {
		turn = turn + 1 < link_count ? turn + 1 : 0;
		code = probe(links[turn], events);
	}
	return code;
}
