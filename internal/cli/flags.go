package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/boost"
)

// Flags that several commands have are registered here, so that they read the same everywhere.

// maxThreads is far above any machine's processors.
const maxThreads = 4096

func addOut(flags *pflag.FlagSet, path *string) {
	flags.StringVar(path, "out", "", "the `file` for the result (default: standard output)")
}

func addJSON(flags *pflag.FlagSet, on *bool) {
	flags.BoolVar(on, "json", false, "write the result as JSON")
}

func addReport(flags *pflag.FlagSet, path *string) {
	flags.StringVar(path, "report", "", "a `file` for the run's record")
}

func addPlot(flags *pflag.FlagSet, path *string, of string) {
	flags.StringVar(path, "plot", "", "an SVG, PNG or PDF `file` for a chart of "+of)
}

func addPicture(flags *pflag.FlagSet, path *string, of string) {
	flags.StringVar(path, "picture", "", "a PNG `file` for a picture of "+of)
}

func addSeed(flags *pflag.FlagSet, seed *uint64, varies string) {
	flags.Uint64Var(seed, "seed", 0, "a `number` that varies "+varies)
}

func addWorkDir(flags *pflag.FlagSet, folder *string, byDefault string) {
	flags.StringVar(folder, "work-dir", "",
		"a `folder` that all ranks share, for intermediate files (default: "+byDefault+")")
}

func addClasses(flags *pflag.FlagSet, positive, negative *string) {
	flags.StringVar(positive, "positive", "", "the `label` of the positive class")
	flags.StringVar(negative, "negative", "", "the `label` of the negative class (default: all the rest)")
}

func addScale(flags *pflag.FlagSet, ratio *float64) {
	flags.Float64Var(ratio, "scale", 1.1,
		"the `ratio` between one size of box and the next; for channels, 1.09 unless given")
}

func addFeatures(flags *pflag.FlagSet, set *string, more ...string) {
	addChoice(flags, set, "features", "basic", "the `set` of image features", append(more, boost.FeatureSets()...)...)
}

func addVariant(flags *pflag.FlagSet, variant *boost.Variant, byDefault boost.Variant) {
	addChoice(flags, variant, "variant", byDefault, "the `kind` of AdaBoost", boost.Discrete, boost.Real, boost.Gentle)
}

func addNoReuse(flags *pflag.FlagSet, on *bool) {
	flags.BoolVar(on, "no-reuse", false, "take each winner out of the pool")
}

func addKernel(flags *pflag.FlagSet, kernel *string) {
	addChoice(flags, kernel, "kernel", "auto",
		"the `search` (auto prunes; fine always uses the most bins)", "auto", "fine", "scan", "reference")
}

func addISA(flags *pflag.FlagSet, isa *string) {
	addChoice(flags, isa, "isa", "auto", "the instruction `set`", "auto", "avx512", "avx2", "neon", "go")
}

func addThreads(flags *pflag.FlagSet, threads *int) {
	flags.IntVar(threads, "threads", 0, "threads in each process (default: its share of the processors)")
}

func checkThreads(threads int) error {
	if threads < 0 || threads > maxThreads {
		return fmt.Errorf("--threads %d is out of range: give 1 to %d", threads, maxThreads)
	}
	return nil
}

// checkAtLeast refuses a number below least in any of the named flags that the command line has.
func checkAtLeast(flags *pflag.FlagSet, least int, names ...string) error {
	for _, name := range names {
		if number, _ := flags.GetInt(name); flags.Changed(name) && number < least { // the flag is an integer
			return fmt.Errorf("--%s must be at least %d", name, least)
		}
	}
	return nil
}

// checkNotZero is for flags whose zero means the default to the library, which is not what someone who typed it meant.
func checkNotZero(flags *pflag.FlagSet, names ...string) error {
	for _, name := range names {
		if flags.Changed(name) && flags.Lookup(name).Value.String() == "0" {
			return fmt.Errorf("--%s must be more than 0", name)
		}
	}
	return nil
}

// checkRange refuses a number outside least to most in the named flag, if the command line has it.
func checkRange(flags *pflag.FlagSet, name string, least, most int64) error {
	number, _ := strconv.ParseInt(flags.Lookup(name).Value.String(), 10, 64) // the flag is an integer
	if flags.Changed(name) && (number < least || number > most) {
		return fmt.Errorf("--%s %d is out of range: give %d to %d", name, number, least, most)
	}
	return nil
}

// addChoice adds a flag whose help and completion list its values. Whoever uses the value checks it.
func addChoice[T ~string](flags *pflag.FlagSet, value *T, name string, byDefault T, usage string, choices ...T) {
	*value = byDefault
	flags.Var(textFlag[T]{value}, name, usage)
	listChoices(flags, name, choices...)
}

func listChoices[T ~string](flags *pflag.FlagSet, name string, choices ...T) {
	var texts []string
	for _, choice := range choices {
		texts = append(texts, string(choice))
	}
	flag := flags.Lookup(name)
	flag.Usage += ": " + strings.Join(texts, ", ")
	annotate(flag, choicesNote, texts...)
}

// addFormerName keeps a flag's earlier name working for scripts.
func addFormerName(flags *pflag.FlagSet, former, name string) {
	flags.VarPF(flags.Lookup(name).Value, former, "", formerNameOf+name).Hidden = true
}

const formerNameOf = "the former name of --"

// parseEach parses the values of a repeatable flag.
func parseEach[T any](flag string, texts []string, parse func(string) (T, error)) (values []T, _ error) {
	for _, text := range texts {
		value, err := parse(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		values = append(values, value)
	}
	return values, nil
}

// firstGiven returns the first of the flags that the command line has, or "".
func firstGiven(flags *pflag.FlagSet, names []string) string {
	for _, name := range names {
		if flags.Changed(name) {
			return "--" + name
		}
	}
	return ""
}
