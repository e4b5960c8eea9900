package farm

import (
	"cmp"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Site names the ranks that share fast links. A member is a rank, a range of ranks such as 1-8,
// or a pattern for host names such as node*.
type Site struct {
	Name    string
	Members []string
}

func isMember(member string, rank int, hostName string) bool {
	from, to, _ := strings.Cut(member, "-")
	first, errFirst := strconv.Atoi(from)
	last, errLast := strconv.Atoi(cmp.Or(to, from))
	if errFirst == nil && errLast == nil {
		return first <= rank && rank <= last
	}
	short, _, _ := strings.Cut(hostName, ".")
	return slices.ContainsFunc([]string{hostName, short}, func(name string) bool {
		matches, _ := path.Match(member, name) // a bad pattern matches nothing
		return matches
	})
}

// siteOf is the first site that the rank is a member of. Failing that, it is the host's domain,
// or without one its name less the number at the end.
func siteOf(sites []Site, rank int, hostName string) string {
	for _, s := range sites {
		if slices.ContainsFunc(s.Members, func(member string) bool { return isMember(member, rank, hostName) }) {
			return s.Name
		}
	}
	if _, err := netip.ParseAddr(hostName); err == nil {
		return hostName[:strings.LastIndexAny(hostName, ".:")]
	}
	if _, domain, found := strings.Cut(hostName, "."); found {
		return domain
	}
	return cmp.Or(strings.TrimRight(hostName, "0123456789-_"), hostName)
}

// checkSites refuses a member that matches no rank, as that is a slip of the pen.
func checkSites(sites []Site, places []Place) error {
	for _, s := range sites {
		for _, member := range s.Members {
			if !slices.ContainsFunc(places, func(p Place) bool { return isMember(member, p.Rank, p.Host) }) {
				const format = "site %s: %q matches none of the %d ranks, or their hosts (the last is %s)"
				return InputError{fmt.Errorf(format, s.Name, member, len(places), places[len(places)-1].Host)}
			}
		}
	}
	return nil
}

// SitesOf names the site of each rank, given their hosts in order, as Run would.
func SitesOf(sites []Site, hosts []string) ([]string, error) {
	names, places := make([]string, len(hosts)), make([]Place, len(hosts))
	for rank, hostName := range hosts {
		names[rank], places[rank] = siteOf(sites, rank, hostName), Place{Rank: rank, Host: hostName}
	}
	return names, checkSites(sites, places)
}
