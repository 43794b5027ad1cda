package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
)

// packagedDirs are where packages put PostgreSQL's programs without adding them to PATH.
var packagedDirs = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
}

var majorVersion = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// installation is a folder with a working postgres and an initdb.
type installation struct {
	dir   string
	major int
}

// binaryDirs lists the folders that may hold an installation.
func binaryDirs() []string {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	for _, pattern := range packagedDirs {
		matches, _ := filepath.Glob(pattern) // The patterns are well formed.
		dirs = append(dirs, matches...)
	}
	return dirs
}

// findInstallations returns the installations in dirs that owner can run, newest first.
func findInstallations(ctx context.Context, owner account, dirs []string) []installation {
	var found []installation
	for _, dir := range dirs {
		if _, err := os.Stat(filepath.Join(dir, "initdb")); err != nil || !filepath.IsAbs(dir) {
			continue
		}
		output, err := owner.run(ctx, filepath.Join(dir, "postgres"), "--version")
		match := majorVersion.FindStringSubmatch(output)
		if err != nil || match == nil {
			continue
		}
		if major, err := strconv.Atoi(match[1]); err == nil {
			found = append(found, installation{dir, major})
		}
	}
	slices.SortStableFunc(found, func(a, b installation) int { return b.major - a.major })
	return found
}

// chooseInstallation returns the folder of the major version that made the data,
// or the newest when major is 0 because there is no data yet.
func chooseInstallation(found []installation, major int, dataDir string) (string, error) {
	for _, candidate := range found {
		if major == 0 || candidate.major == major {
			return candidate.dir, nil
		}
	}
	if len(found) == 0 {
		return "", fmt.Errorf("its programs are not installed; run `%s`, or set FOUNDRY_DATABASE_URL to a database of your own",
			installCommand(major))
	}
	newest := found[0]
	message := fmt.Sprintf("%s was made by PostgreSQL %d, but the one installed is %d; the data is untouched: run `%s` to go on using it",
		dataDir, major, newest.major, installCommand(major))
	if newest.major > major {
		message += fmt.Sprintf(". To upgrade after that, make a cluster with `%s --username %s --encoding UTF8 --locale C --data-checksums`, "+
			"fill it with `pg_upgrade --username %[2]s`, and put it in the old one's place",
			filepath.Join(newest.dir, "initdb"), superuser)
	}
	return "", errors.New(message)
}

// installCommand installs a major version, or the usual one when major is 0.
func installCommand(major int) string {
	switch mac := runtime.GOOS == "darwin"; {
	case mac && major == 0:
		return "brew install postgresql@17"
	case mac:
		return fmt.Sprintf("brew install postgresql@%d", major)
	case major == 0:
		return "sudo apt-get install postgresql"
	default:
		return fmt.Sprintf("sudo apt-get install postgresql-%d", major)
	}
}
