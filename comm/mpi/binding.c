//go:build cgo

#define _GNU_SOURCE
#include "binding.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

// Times are in nanoseconds. A spinning rank keeps its processor for FIRST_YIELD, as a yield is a system call
// that takes longer than a message does.
enum { SHORTEST_NAP = 20000, FIRST_YIELD = 20000, SECOND = 1000000000 };

// The flag records a wake-up, and the pipe only ends a nap early. The pipe is never closed, so gb_wake is
// always safe.
static atomic_int wake_pending;
static int wake_pipe[2];

int gb_open_wake_pipe(void) {
	if (pipe(wake_pipe) != 0)
		return -1;
	for (int end = 0; end < 2; end++)
		if (fcntl(wake_pipe[end], F_SETFL, O_NONBLOCK) != 0 || fcntl(wake_pipe[end], F_SETFD, FD_CLOEXEC) != 0)
			return -1;
	return 0;
}

// Open MPI up to version 4 can be built with components for Slurm's own PMI; its tool interface lists them.
int gb_speaks_slurm_pmi(void) {
	static const char *const settings[] = {"pmix_s1_major_version", "pmix_s2_major_version", "pmix_cray_major_version"};
	int provided, index;
	if (MPI_T_init_thread(MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS)
		return 1; // When in doubt, let MPI_Init try.
	for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
		if (MPI_T_cvar_get_index(settings[i], &index) == MPI_SUCCESS)
			return 1;
	return 0;
}

int gb_init(int *rank, int *size, int *funneled) {
	int provided;
	int code = MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
	if (code != MPI_SUCCESS)
		return code;
	*funneled = provided >= MPI_THREAD_FUNNELED;
	MPI_Comm_rank(MPI_COMM_WORLD, rank);
	MPI_Comm_size(MPI_COMM_WORLD, size);
	gb_link_world(MPI_COMM_WORLD);
	// Since MPI 4, errors that belong to no communicator go to MPI_COMM_SELF.
	MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
	return MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
}

int gb_started_mpi(void) {
	int started;
	MPI_Initialized(&started);
	return started;
}

// Each of these would make MPI_Comm_dup call the host's error handler, which by default aborts.
const char *gb_obstacle_to_adopting(int fortran_handle) {
	int ended, level, is_main, is_inter;
	MPI_Finalized(&ended);
	if (!gb_started_mpi() || ended)
		return "MPI is not running";
	MPI_Query_thread(&level);
	if (level < MPI_THREAD_FUNNELED)
		return "Go has threads, so start MPI with MPI_Init_thread and MPI_THREAD_FUNNELED or more";
	MPI_Is_thread_main(&is_main);
	if (level == MPI_THREAD_FUNNELED && !is_main)
		return "with MPI_THREAD_FUNNELED, only the thread that started MPI may call it";
	MPI_Comm comm = MPI_Comm_f2c(fortran_handle);
	if (comm == MPI_COMM_NULL || comm == (MPI_Comm)0)
		return "it is null or unknown";
	MPI_Comm_test_inter(comm, &is_inter);
	return is_inter ? "it is an intercommunicator" : NULL;
}

int gb_adopt(int fortran_handle, int *rank, int *size) {
	MPI_Comm world;
	int code = MPI_Comm_dup(MPI_Comm_f2c(fortran_handle), &world);
	if (code != MPI_SUCCESS)
		return code;
	MPI_Comm_rank(world, rank);
	MPI_Comm_size(world, size);
	gb_link_world(world);
	atomic_store(&wake_pending, 0); // An earlier world may have left one.
	return MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
}

void gb_abort(int status) { MPI_Abort(MPI_COMM_WORLD, status); }

static gb_started advance(gb_started started, enum gb_mode mode) {
	if (started.code == MPI_SUCCESS && mode == GB_TRY)
		started.code = MPI_Test(&started.request, &started.done, MPI_STATUS_IGNORE);
	return started;
}

gb_started gb_send(char *data, int length, int to, int tag, enum gb_mode mode) {
	gb_started started = {0};
	MPI_Comm comm = gb_route(&to);
	if (mode != GB_CONFIRM) {
		started.code = MPI_Isend(data, length, MPI_BYTE, to, tag, comm, &started.request);
		return advance(started, mode);
	}
	// Open MPI 4 aborts when it writes to a socket that a failed rank has closed, unless a poll saw that first.
	int nothing;
	MPI_Iprobe(0, 0, MPI_COMM_SELF, &nothing, MPI_STATUS_IGNORE);
	started.code = MPI_Issend(data, length, MPI_BYTE, to, tag, comm, &started.request);
	return started;
}

gb_started gb_receive(char *data, int length, MPI_Message message, enum gb_mode mode) {
	gb_started started = {.done = mode == GB_FINISH};
	started.code = started.done ? MPI_Mrecv(data, length, MPI_BYTE, &message, MPI_STATUS_IGNORE)
	                            : MPI_Imrecv(data, length, MPI_BYTE, &message, &started.request);
	return advance(started, mode);
}

gb_started gb_sum(int64_t *values, int count) {
	gb_started started = {0};
	started.code = MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_SUM, gb_world(), &started.request);
	return started;
}

// On a rank's failure, Open MPI 5 also frees failed requests that it does not list as completed.
static void add_unreported(gb_requests requests, gb_events *events) {
	for (int index = 0; index < requests.count; index++) {
		int reported = requests.handles[index] != MPI_REQUEST_NULL;
		for (int i = 0; i < events->finished && !reported; i++)
			reported = requests.finished[i] == index;
		if (!reported) {
			requests.statuses[events->finished].MPI_ERROR = MPI_ERR_OTHER;
			requests.finished[events->finished++] = index;
		}
	}
}

int gb_test(gb_requests requests, gb_events *events) {
	*events = (gb_events){0};
	if (requests.count == 0)
		return MPI_SUCCESS;
	int code = MPI_Testsome(requests.count, requests.handles, &events->finished, requests.finished, requests.statuses);
	if (code != MPI_ERR_IN_STATUS && !gb_is_rank_failure(code))
		return code;
	for (int i = 0; i < events->finished; i++) {
		code = requests.statuses[i].MPI_ERROR;
		if (code != MPI_SUCCESS && !gb_is_rank_failure(code))
			return code;
	}
	add_unreported(requests, events);
	events->failed = 1;
	return MPI_SUCCESS;
}

static int poll_once(gb_requests requests, gb_events *events) {
	int code = gb_test(requests, events);
	return code == MPI_SUCCESS ? gb_probe(events) : code;
}

static int64_t now(void) {
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (int64_t)time.tv_sec * SECOND + time.tv_nsec;
}

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

// A signal may end the nap early, which only costs a poll.
static void nap_unless_woken(int64_t length) {
	struct timespec timeout = {length / SECOND, length % SECOND};
#ifdef __APPLE__
	fd_set watched;
	FD_ZERO(&watched);
	FD_SET(wake_pipe[0], &watched);
	int ready = pselect(wake_pipe[0] + 1, &watched, NULL, NULL, &timeout, NULL);
#else
	struct pollfd watched = {.fd = wake_pipe[0], .events = POLLIN};
	int ready = ppoll(&watched, 1, &timeout, NULL);
#endif
	char tokens[64];
	while (ready > 0 && read(wake_pipe[0], tokens, sizeof tokens) == sizeof tokens) {
	}
}

int gb_wait(gb_requests requests, gb_wait_limits limits, gb_events *events) {
	// A wake-up costs tens of microseconds, so naps start short only while data is moving.
	int64_t start = -1, waited = 0, nap = limits.longest_nap / 4;
	if (limits.backoff > 0 || nap < SHORTEST_NAP)
		nap = least(SHORTEST_NAP, limits.longest_nap);
	for (;;) {
		// The first poll often only moves a message to where the second finds it.
		for (int polls = 0; polls < 2; polls++) {
			int code = poll_once(requests, events);
			events->waited = waited;
			if (code != MPI_SUCCESS || events->finished > 0 || events->matched)
				return code;
		}
		if (limits.timeout == 0)
			return MPI_SUCCESS;
		if (start < 0) // A message that is there already costs no look at the clock.
			start = now();
		else
			waited = now() - start;
		if (limits.timeout >= 0 && waited >= limits.timeout)
			return MPI_SUCCESS;
		if (atomic_load(&wake_pending) && atomic_exchange(&wake_pending, 0)) {
			events->woken = 1;
			return MPI_SUCCESS;
		}
		if (waited < limits.spin) {
			if (waited >= FIRST_YIELD)
				sched_yield();
			continue;
		}
		nap_unless_woken(limits.timeout < 0 ? nap : least(nap, limits.timeout - waited));
		waited = now() - start;
		if (waited >= limits.backoff)
			nap = least(2 * nap, limits.longest_nap);
	}
}

void gb_wake(void) {
	if (!atomic_exchange(&wake_pending, 1)) {
		ssize_t written = write(wake_pipe[1], "", 1);
		(void)written; // A full pipe ends the nap just as well.
	}
}
