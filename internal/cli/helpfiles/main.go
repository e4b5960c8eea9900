// Command helpfiles writes a release's manual pages and shell completions, for scripts/package.
//
//	helpfiles SHARE-FOLDER VERSION [OTHER-NAME...]
//
// The other names are those under which the program is installed too.
package main

import (
	"bytes"
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/gridboost/gridboost/internal/cli"
)

// files holds contents by their paths within the share folder.
type files map[string][]byte

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: helpfiles SHARE-FOLDER VERSION [OTHER-NAME...]")
	}
	if err := write(os.Args[1], os.Args[2], os.Args[3:]); err != nil {
		log.Fatal(err)
	}
}

func write(share, version string, otherNames []string) error {
	root, all := cli.Commands(), files{}
	all.addPages(root, version)
	for _, name := range otherNames {
		all["man/man1/"+name+".1"] = []byte(".so man1/" + pageName(root) + ".1\n")
	}
	for _, name := range append(otherNames, root.Name()) {
		if err := all.addCompletions(name); err != nil {
			return err
		}
	}
	for name, content := range all {
		path := filepath.Join(share, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (f files) addPages(command *cobra.Command, version string) {
	f["man/man1/"+pageName(command)+".1"] = manualPage(command, version)
	for _, child := range subcommands(command) {
		f.addPages(child, version)
	}
}

// A completion script asks the program for its commands and flags, so it depends on the name alone.
func (f files) addCompletions(name string) error {
	program := &cobra.Command{Use: name}
	var bash, zsh, fish bytes.Buffer
	err := errors.Join(program.GenBashCompletionV2(&bash, true),
		program.GenZshCompletion(&zsh), program.GenFishCompletion(&fish, true))
	f["bash-completion/completions/"+name] = bash.Bytes()
	f["zsh/site-functions/_"+name] = zsh.Bytes()
	f["fish/vendor_completions.d/"+name+".fish"] = fish.Bytes()
	return err
}
