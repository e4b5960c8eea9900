// Command host starts MPI itself, lends communicators to package mpi, and checks that it gets MPI back as it was.
package main

/*
#include <mpi.h>
#include <signal.h>
#include <stddef.h>

static void on_signal(int number) {}

static int start(void) {
	int provided;
	MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
	sigaction(SIGUSR2, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
	return MPI_Comm_c2f(MPI_COMM_WORLD);
}

static int null(void) { return MPI_Comm_c2f(MPI_COMM_NULL); }

static int has_own_handlers(void) {
	struct sigaction action;
	MPI_Errhandler world, self;
	sigaction(SIGUSR2, NULL, &action);
	MPI_Comm_get_errhandler(MPI_COMM_WORLD, &world);
	MPI_Comm_get_errhandler(MPI_COMM_SELF, &self);
	return action.sa_handler == on_signal && world == MPI_ERRORS_ARE_FATAL && self == MPI_ERRORS_ARE_FATAL;
}

static MPI_Request sending;
static const int sent = 42;

static void send_to_next(void) {
	int rank, size;
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	MPI_Isend(&sent, 1, MPI_INT, (rank + 1) % size, 1, MPI_COMM_WORLD, &sending);
}

static int receives_what_was_sent(void) {
	int value = 0;
	MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	MPI_Wait(&sending, MPI_STATUS_IGNORE);
	return value == sent;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/comm/mpi"
)

func main() {
	refuses("not running")(mpi.Adopt(0))
	handle := int(C.start())
	refuses("Adopt instead")(mpi.Init())
	refuses("null")(mpi.Adopt(int(C.null())))
	done := make(chan struct{})
	go func() {
		refuses("only the thread")(mpi.Adopt(handle))
		close(done)
	}()
	<-done

	C.send_to_next()
	for _, use := range []func(*mpi.World) error{passOn, abort, passOn} {
		world, err := mpi.Adopt(handle)
		if err != nil {
			log.Fatal(err)
		}
		refuses("close that")(mpi.Adopt(handle))
		if err := use(world); err != nil {
			log.Fatal(err)
		}
	}
	if C.has_own_handlers() == 0 || C.receives_what_was_sent() == 0 {
		log.Fatal("the host has lost a handler or its message")
	}
	C.MPI_Finalize()
	fmt.Println("finished")
}

func refuses(phrase string) func(*mpi.World, error) {
	return func(_ *mpi.World, err error) {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			log.Fatalf("got %v, want a refusal with %q", err, phrase)
		}
	}
}

// passOn uses the same ranks and tag as the host's message, which is still waiting.
func passOn(w *mpi.World) error {
	text := strings.Repeat("long", 100_000)
	if err := w.Send((w.Rank()+1)%w.Size(), 1, []byte(text)); err != nil {
		return err
	}
	if message, err := w.Recv(comm.AnyRank, comm.AnyTag, comm.Wait{}); err != nil || string(message.Data) != text {
		return fmt.Errorf("got %d bytes: %w", len(message.Data), err)
	}
	return w.Close()
}

func abort(w *mpi.World) error {
	if w.Rank() == 1 {
		w.Abort(7)
	}
	_, err := w.Recv(comm.AnyRank, comm.AnyTag, comm.Wait{})
	if want := (mpi.AbortError{Status: 7}); !errors.Is(err, want) || !errors.Is(w.Close(), want) {
		return fmt.Errorf("after an abort, rank %d got %w", w.Rank(), err)
	}
	return nil
}
