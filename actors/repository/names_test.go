package repository

import (
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAPromptGivesATitleAndABranch(t *testing.T) {
	for _, test := range []struct{ prompt, title, stem string }{
		{"Fix the flaky retry test", "Fix the flaky retry test", "fix-the-flaky-retry-test"},
		{"\uFEFF\r\n## Don't  crash!\r\nDetails", "Don't crash!", "dont-crash"},
		{"---\n`rm -rf $(pwd)` isn’t safe", "`rm -rf $(pwd)` isn’t safe", "rm-rf-pwd-isnt-safe"},
		{"Corrige l'été à Köln", "Corrige l'été à Köln", "corrige-lete-a-koln"},
		{"バグを直して", "バグを直して", "バグを直して"},
		{"🎉", "🎉", "task"},
		{"#", "Untitled task", "untitled-task"},
		{strings.Repeat("word ", 30), strings.Repeat("word ", 13) + "word…", strings.Repeat("word-", 7) + "word"},
		{strings.Repeat("語", 100), strings.Repeat("語", 72) + "…", strings.Repeat("語", 40)},
	} {
		title := titleOf(test.prompt)
		if stem := branchStem(title); title != test.title || stem != "foundry/"+test.stem+"-" {
			t.Errorf("%q gives %q and %q, want %q and %q", test.prompt, title, stem, test.title, test.stem)
		}
	}
}

func TestEveryPromptGivesAValidBranch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		branch := branchStem(titleOf(rapid.String().Draw(t, "prompt"))) + "0123456789abcdef"
		if fault := branchFault(branch); fault != "" {
			t.Errorf("%q: %s", branch, fault)
		}
	})
}

func TestGitAgreesOnWhichNamesAreValid(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "b", "語", "/", ".", ".lock", "-", "@", "{", "#", "$(", "+", " ", "~", "*", "\\", "\x7f", "HEAD"})
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Join(rapid.SliceOfN(pieces, 1, 4).Draw(t, "pieces"), "")
		accepted := exec.Command("git", "check-ref-format", "refs/heads/"+name).Run() == nil
		// Git takes these as refs, but not as names of branches.
		accepted = accepted && name != "HEAD" && name != "@" && name[0] != '-'
		if fault := branchFault(name); accepted != (fault == "") {
			t.Errorf("git accepts %q: %v; our fault is %q", name, accepted, fault)
		}
	})
}
