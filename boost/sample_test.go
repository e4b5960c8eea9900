package boost

import (
	"flag"
	"os"
	"testing"
)

var modelsPath = flag.String("models", "", "where TestSampleModels writes its models")

func sampleModels(t *testing.T) (files []byte) {
	e := noisyImages()
	e.Width, e.Height, e.Pixels = 5, 4, e.Pixels[:20*len(e.Positive)]
	for _, variant := range variants {
		training := Training{Settings: Settings{Variant: variant, Rounds: 40}}
		files = append(files, encode(t, train(t, 1, training, e).Model)...)
	}
	return files
}

// TestSampleModels is the emulated half of TestSameModelsOnARM64.
func TestSampleModels(t *testing.T) {
	if *modelsPath == "" {
		t.Skip("only runs with -models")
	}
	if err := os.WriteFile(*modelsPath, sampleModels(t), 0o600); err != nil {
		t.Fatal(err)
	}
}
