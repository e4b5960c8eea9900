package journal

import "testing"

func TestAnOptionalNameCountsOnlyIfBothHaveIt(t *testing.T) {
	saved := map[string]string{"?both": "1", "?saved": "1", "rate": "1"}
	const want = `both was "1" and is now "2"; rate was "1" and is now ""`
	if got := differences(saved, map[string]string{"?both": "2", "?now": "2"}); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
