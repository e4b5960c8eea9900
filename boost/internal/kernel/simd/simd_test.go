package simd

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestNamed(t *testing.T) {
	fastest := Available()[0].String()
	names := map[string]string{"": fastest, "auto": fastest}
	for _, isa := range Available() {
		names[isa.String()] = isa.String()
	}
	for name, want := range names {
		if isa, err := Named(name); err != nil || isa.String() != want {
			t.Errorf("Named(%q) = %v, %v; want %s", name, isa, err, want)
		}
	}
	if _, err := Named("mmx"); err == nil || !strings.Contains(err.Error(), fastest) {
		t.Errorf("the error %v does not name what is available", err)
	}
}

// A processor with AVX-512 would run such code without complaint, so no other test can tell.
func TestInstructionSetsAreNotMixed(t *testing.T) {
	newer := regexp.MustCompile(`\b(Z\d+|K[0-7]|[XY](1[6-9]|2\d|3[01])|VPTERNLOG[DQ])\b|\.BCST|Requires:.*AVX512`)
	for file, allowed := range map[string]bool{"avx2_amd64.s": false, "avx512_amd64.s": true} {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if found := newer.Find(text); (found != nil) != allowed {
			t.Errorf("%s: found %q of AVX-512", file, found)
		}
		// Among AVX instructions, one of SSE costs hundreds of cycles.
		if found := regexp.MustCompile(`\tMOV(SS|SD|UPS|OU) .*`).Find(text); found != nil {
			t.Errorf("%s: found %q of SSE", file, found)
		}
	}
}
