// The C half of the binding. A function that returns int returns an MPI error code, unless it says otherwise.
#include <mpi.h>
#include <stdint.h>

// How gb_wait waits, in nanoseconds from its call.
typedef struct {
	int64_t timeout; // negative for none
	int64_t spin;    // the time until which it polls without naps
	int64_t backoff; // the time after which the naps start to grow
	int64_t longest_nap;
} gb_wait_limits;

// The requests in flight. A poll writes the index and the status of each completed one.
typedef struct {
	MPI_Request *handles;
	int *finished;
	MPI_Status *statuses;
	int count;
} gb_requests;

// What a poll found.
typedef struct {
	int finished; // how many requests completed
	int failed;   // whether some of them met a failed rank; only then are their statuses set
	int matched;  // whether a message came; the next four describe it
	int source, tag, length;
	MPI_Message message;
	int woken;
	int64_t waited; // roughly, in nanoseconds
} gb_events;

// The outcome of starting a send or a receive. The request is valid unless it is done or has failed.
typedef struct {
	int code, done;
	MPI_Request request;
} gb_started;

// How far a call takes its request.
enum gb_mode {
	GB_TRY,     // It is tested once.
	GB_FINISH,  // The call waits for it. This is for receives.
	GB_CONFIRM, // It completes only once the receiver has matched it. This is for sends.
};

int gb_links_ucx(void); // a truth value
void gb_save_signals(void);
void gb_restore_signals(void); // on the thread that saved them

int gb_open_wake_pipe(void); // 0, or -1 with errno set
int gb_speaks_slurm_pmi(void); // a truth value
int gb_init(int *rank, int *size, int *funneled);
int gb_started_mpi(void); // a truth value
const char *gb_obstacle_to_adopting(int fortran_handle); // NULL if there is none
int gb_adopt(int fortran_handle, int *rank, int *size);
void gb_abort(int status);

gb_started gb_send(char *data, int length, int to, int tag, enum gb_mode mode);
gb_started gb_receive(char *data, int length, MPI_Message message, enum gb_mode mode);
gb_started gb_sum(int64_t *values, int count);

int gb_test(gb_requests requests, gb_events *events);
int gb_wait(gb_requests requests, gb_wait_limits limits, gb_events *events);
void gb_wake(void);

// Links give the ranks of all communicators one numbering.
void gb_link_world(MPI_Comm world);
MPI_Comm gb_world(void);
int gb_free_world(void);
int gb_link_parent(void);
int gb_spawn(char **command, int count, int first_rank); // the command ends with NULL
MPI_Comm gb_route(int *rank); // replaces the rank by its number in the communicator
int gb_unlink(void);
int gb_probe(gb_events *events);

void gb_tolerate_failures(void);
int gb_is_rank_failure(int code); // a truth value, and false unless failures are tolerated
