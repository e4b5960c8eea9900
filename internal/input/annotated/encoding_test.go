package annotated

import (
	"os"
	"testing"
)

func TestListedNamesKeepTheirBytes(t *testing.T) {
	const name = "caf\xe9.png"
	t.Chdir(t.TempDir())
	if err := os.WriteFile(name, nil, 0o600); err != nil {
		t.Skip("the file system takes only UTF-8 names:", err)
	}
	if err := os.WriteFile("bg.txt", []byte(name+"\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	photos, err := newSamples(Source{Neg: "bg.txt"}, 0).listBackgrounds()
	if err != nil || len(photos) != 1 || photos[0].err != nil || photos[0].path != name {
		t.Errorf("got %v, %v", photos, err)
	}
}

func TestVOCHeedsItsDeclaredEncodingUnlessItIsUTF8(t *testing.T) {
	for _, c := range [][2]string{{"latin1", "\xe9"}, {"latin1", "é"}, {"unknown", "é"}} {
		start := `<?xml version="1.0" encoding="` + c[0] + `"?>`
		var file vocFile
		err := decodeXML(start+"<annotation><filename>"+c[1]+"</filename></annotation>", &file)
		if err != nil || file.Filename != "é" {
			t.Errorf("%q: got %q, %v", c, file.Filename, err)
		}
	}
}
