package host

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
)

// Bytes is an amount of memory. A pointer to it is a command-line flag value.
type Bytes int64

// String rounds to one decimal of a binary unit, as in "1.5 GiB".
func (b Bytes) String() string {
	if b == 0 {
		return "0" // which flag packages take for "no default to show"
	}
	amount, unit := float64(b), "B"
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"} {
		if math.Abs(amount) < 1023.95 {
			break
		}
		amount, unit = amount/1024, larger
	}
	return strings.TrimSuffix(strconv.FormatFloat(amount, 'f', 1, 64), ".0") + " " + unit
}

// A bare letter is binary, as it is for Slurm and Docker.
var unitSizes = map[string]int64{
	"": 1, "b": 1,
	"k": 1 << 10, "kib": 1 << 10, "kb": 1e3,
	"m": 1 << 20, "mib": 1 << 20, "mb": 1e6,
	"g": 1 << 30, "gib": 1 << 30, "gb": 1e9,
	"t": 1 << 40, "tib": 1 << 40, "tb": 1e12,
	"p": 1 << 50, "pib": 1 << 50, "pb": 1e15,
}

// Set parses a size such as 512MiB, 2G, 1.5GB or 4096, in either case.
func (b *Bytes) Set(text string) error {
	trimmed := strings.TrimSpace(text)
	digits := strings.TrimRightFunc(trimmed, unicode.IsLetter)
	unitName := trimmed[len(digits):]
	digits = strings.TrimSpace(digits)
	if strings.HasPrefix(digits, "-") {
		return fmt.Errorf("%q is negative", text)
	}
	amount := new(big.Rat)
	if strings.Trim(digits, "0123456789.") != "" || amount.UnmarshalText([]byte(digits)) != nil {
		return fmt.Errorf("%q is not a size such as 512MiB, 1.5GB or a number of bytes", text)
	}
	unit, known := unitSizes[strings.ToLower(unitName)]
	if !known {
		return fmt.Errorf("unknown unit %q: use KiB, MiB, GiB or TiB, or kB, MB, GB or TB", unitName)
	}
	amount.Mul(amount, big.NewRat(unit, 1))
	if unit == 1 && !amount.IsInt() {
		return fmt.Errorf("%q is not a whole number of bytes: add a unit, as in %sGiB", text, digits)
	}
	whole := new(big.Int).Quo(amount.Num(), amount.Denom())
	if !whole.IsInt64() {
		return fmt.Errorf("%q is too large", text)
	}
	*b = Bytes(whole.Int64())
	return nil
}

// Type names the value in help texts.
func (*Bytes) Type() string { return "size" }
