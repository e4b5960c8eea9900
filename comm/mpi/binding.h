// The C half of the binding. A function that returns int returns an MPI error code, unless it says otherwise.
#include <mpi.h>
#include <stdint.h>

// How gb_wait waits, in nanoseconds from its call.
typedef struct {
	int64_t timeout; // negative for none
	int64_t spin;    // no naps before this
	int64_t hurry;   // only the shortest naps before this
	int64_t longest_nap;
} gb_patience;

// What a poll found.
typedef struct {
	int finished; // how many requests completed
	int matched;  // whether a message came; the next four describe it
	int source, tag, length;
	MPI_Message message;
	int woken;
} gb_events;

int gb_open_wake_pipe(void); // 0, or -1 with errno set
int gb_speaks_slurm_pmi(void); // a truth value
int gb_init(int *rank, int *size, int *funneled);
void gb_abort(int status);

int gb_send(void *data, int length, int to, int tag, MPI_Request *request);
int gb_receive(void *data, int length, MPI_Message message, MPI_Request *request);
int gb_broadcast(void *data, int length, MPI_Request *request);
int gb_sum(int64_t *values, int count, MPI_Request *request);

// Both write the indices of the completed requests to finished.
int gb_test(MPI_Request *requests, int count, int *finished, gb_events *events);
int gb_wait(MPI_Request *requests, int count, int *finished, gb_patience patience, gb_events *events);
void gb_wake(void);
