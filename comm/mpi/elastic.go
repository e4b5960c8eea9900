package mpi

// InitElastic is Init for a job whose ranks may die or be added.
func InitElastic() (*World, error) { return Init() }

// Recovers reports whether the launcher lets the job go on when a rank dies.
func Recovers() bool { return false }
