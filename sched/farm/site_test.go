package farm

import "testing"

func TestSites(t *testing.T) {
	sites := []Site{{"east", []string{"1-2", "7"}}, {"west", []string{"gpu*", "login"}}}
	for _, test := range []struct {
		rank       int
		host, want string
	}{
		{2, "gpu1", "east"}, {7, "a", "east"}, {3, "gpu1", "west"}, {3, "login.example.org", "west"},
		{3, "gros-12.nancy.grid5000.fr", "nancy.grid5000.fr"}, {3, "node-012", "node"},
		{3, "10.1.2.3", "10.1.2"}, {3, "42", "42"},
	} {
		if got := siteOf(sites, test.rank, test.host); got != test.want {
			t.Errorf("%+v is in %q", test, got)
		}
	}
	places := []Place{{Rank: 1, Host: "gpu1"}, {Rank: 7, Host: "login"}}
	if checkSites(sites, places) != nil || checkSites(sites, places[:1]) == nil {
		t.Error("members that match no rank must be refused, and only those")
	}
}
