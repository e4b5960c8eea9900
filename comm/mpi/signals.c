//go:build cgo

// Go turns faults into panics, preempts goroutines and feeds os/signal through its signal handlers.
// MPI's transports install their own when they are loaded, which is before Go starts or during MPI_Init.

#define _GNU_SOURCE
#include "binding.h"

#include <dlfcn.h>
#include <signal.h>
#include <stddef.h>

static void (*disable_ucx_signals)(void); // NULL unless UCX is linked

// This runs after the constructor of a linked UCX and before Go's runtime, which must find the signals as the
// process inherited them. Otherwise it would not see that nohup ignores SIGHUP.
__attribute__((constructor)) static void remove_ucx_handlers(void) {
	disable_ucx_signals = (void (*)(void))dlsym(RTLD_DEFAULT, "ucs_debug_disable_signals");
	if (disable_ucx_signals != NULL)
		disable_ucx_signals();
}

int gb_links_ucx(void) { return disable_ucx_signals != NULL; }

// A library may keep any other signal, as it could need one to work.
static const int go_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL,  SIGTRAP, SIGABRT, SIGURG,
                                 SIGPROF, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
enum { GO_SIGNALS = sizeof go_signals / sizeof *go_signals };

static struct sigaction go_actions[GO_SIGNALS];
static stack_t go_stack;

void gb_save_signals(void) {
	for (int i = 0; i < GO_SIGNALS; i++)
		sigaction(go_signals[i], NULL, &go_actions[i]);
	sigaltstack(NULL, &go_stack);
}

void gb_restore_signals(void) {
	sigaltstack(&go_stack, NULL);
	for (int i = 0; i < GO_SIGNALS; i++)
		sigaction(go_signals[i], &go_actions[i], NULL);
	// Go needs the remaining handlers to run on the signal stack too.
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;
		if (sigaction(number, NULL, &action) != 0 || action.sa_flags & SA_ONSTACK)
			continue;
		if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
			continue;
		action.sa_flags |= SA_ONSTACK;
		sigaction(number, &action, NULL);
	}
}
