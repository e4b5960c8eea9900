package csvtext

import "testing"

func TestCell(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "cat": "cat", "-1": "-1", "+": "+", "=1+1": "'=1+1", "@a.png": "'@a.png", "-a": "'-a",
	} {
		if got := Cell(text); got != want {
			t.Errorf("Cell(%q) = %q, want %q", text, got, want)
		}
	}
}
