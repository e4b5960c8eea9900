//go:build cgo

// glibc reserves 64 MiB of address space for each thread that calls malloc, as every thread of a Go program with cgo
// does. Under ulimit -v that would use up what the memory budget counts on, so all threads then share one arena.

#include <stdlib.h>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/resource.h>

__attribute__((constructor)) static void share_one_arena(void) {
	struct rlimit limit;
	if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
		mallopt(M_ARENA_MAX, 1);
	}
}
#endif
