// Command gridboost trains AdaBoost classifiers, on one machine or under MPI.
package main

import (
	"os"

	"github.com/gridboost/gridboost/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr)) }
