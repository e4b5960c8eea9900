// Command two-models splits MPI_COMM_WORLD in two, and trains a model on each half at the same time:
//
//	mpirun -np 4 --bind-to none two-models FOLDER
//
// Each half writes its model and its run record into the folder. After SIGUSR1, SIGTERM or the time limit it saves a
// checkpoint there instead, from which the same command resumes. With one rank, the models are trained in turn.
package main

/*
#include <mpi.h>

static int start(int *rank, int *size) {
	int provided;
	MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
	MPI_Comm_rank(MPI_COMM_WORLD, rank);
	MPI_Comm_size(MPI_COMM_WORLD, size);
	MPI_Comm half;
	MPI_Comm_split(MPI_COMM_WORLD, *rank % 2, *rank, &half);
	return MPI_Comm_c2f(half);
}
*/
import "C"

import (
	"context"
	"errors"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/record"
	"github.com/gridboost/gridboost/comm/mpi"
	"github.com/gridboost/gridboost/sched/farm"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: two-models FOLDER")
	}
	var rank, size C.int
	half := int(C.start(&rank, &size))

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR1, syscall.SIGTERM)
	ctx, cancel := farm.Interruptible(context.Background(), signals, time.Now(), 55*time.Minute)

	status := 0
	for i, variant := range []boost.Variant{boost.Discrete, boost.Gentle} {
		if size > 1 && int(rank)%2 != i {
			continue
		}
		world, err := mpi.Adopt(half)
		if err != nil {
			log.Fatal(err)
		}
		err = train(ctx, world, variant, filepath.Join(os.Args[1], string(variant)))
		if errors.Is(err, farm.ErrSilent) {
			log.Fatal(err) // A silent rank would hold up MPI_Finalize, so leave the rest to the launcher.
		}
		if err != nil && !errors.Is(err, farm.ErrElsewhere) { // Rank 0 of the half has the cause.
			log.Print(err)
			status = 1
		}
		if err := world.Close(); err != nil {
			log.Fatal(err)
		}
	}
	cancel()
	C.MPI_Finalize()
	os.Exit(status)
}

func train(ctx context.Context, world *mpi.World, variant boost.Variant, stem string) error {
	training := boost.Training{Settings: boost.Settings{Rounds: 20, Variant: variant}}
	// Neither half knows of the other, so each would take all of a host's processors by default.
	training.Farm = farm.Config{Threads: 1, MasterWorks: true}
	training.Farm.Checkpoints = farm.Checkpoints{Path: stem + ".checkpoint", Every: time.Minute}
	recorder := record.Watch(&training, time.Now())
	result, err := boost.TrainImages(ctx, world, training, examples)
	if err != nil || world.Rank() != 0 {
		return err
	}
	model, err := result.Model.Encode()
	if err != nil {
		return err
	}
	run, err := recorder.Run(result, world)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(stem+".json", model, 0o666), run.Write(stem+"-run.json"))
}

// examples makes noisy images, of which the positive ones are a little brighter on the right.
func examples() (*boost.Examples, error) {
	const count, side = 400, 8
	random := rand.New(rand.NewPCG(1, 2))
	e := &boost.Examples{Images: haar.Images{Width: side, Height: side}, Classes: [2]string{"even", "bright right"}}
	for i := range count {
		positive := i%2 == 0
		e.Positive = append(e.Positive, positive)
		for pixel := range side * side {
			value := random.IntN(200)
			if positive && pixel%side >= side/2 {
				value += 20
			}
			e.Pixels = append(e.Pixels, uint8(value))
		}
	}
	return e, nil
}
