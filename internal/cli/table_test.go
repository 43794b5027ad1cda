package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/foundry-agents/foundry/internal/check"
)

func TestATableFitsItsTerminal(t *testing.T) {
	t.Parallel()
	drawn := func(width int, last string) string {
		rows := [][]string{
			{"TASK", "STATUS", "PR", "CREATED", last},
			{"task_abcdefghijklmnop", "running (agent)", "-", "5m ago", "修正する 不安定な 再試行の テスト"},
			{"task_bbcdefghijklmnop", "ready", "-", "2d ago", "Red\x1b[31m\tone"},
			{"and 3 more"},
		}
		l := layout{columns: measure(rows), width: width}
		l.fit()
		text := l.heading()
		for _, row := range rows[1:] {
			text += l.line(row)
		}
		return "\n" + text
	}
	check.Equal(t, "a wide terminal", drawn(100, "TITLE"), `
TASK         STATUS           CREATED  TITLE
task_abcdef  running (agent)  5m ago   修正する 不安定な 再試行の テスト
task_bbcdef  ready            2d ago   Red�[31m one
and 3 more
`)
	check.Equal(t, "a narrower one", drawn(56, "TITLE"), `
TASK         STATUS           TITLE
task_abcdef  running (agent)  修正する 不安定な 再試行…
task_bbcdef  ready            Red�[31m one
and 3 more
`)
	check.Equal(t, "one too narrow for any", drawn(20, "TITLE"), `
TASK         STATUS    TITLE
task_abcdef  running…  修正する …
task_bbcdef  ready     Red�[31m …
and 3 more
`)
	check.Equal(t, "a last column that must be whole", drawn(50, "ERROR"), `
TASK         STATUS           ERROR
task_abcdef  running (agent)  修正する 不安定な
                              再試行の テスト
task_bbcdef  ready            Red�[31m one
and 3 more
`)
}

func TestAPipeGetsWholeCellsAndColourOnlyByForce(t *testing.T) {
	t.Parallel()
	list := [][]string{{"TASK", "STATUS", "PR"}, {"task_abcdefghijklmnop", "failed", "-"}}
	printed := func(env map[string]string, tables ...[][]string) string {
		var out strings.Builder
		c := cli{Program: Program{Stdout: &out, Getenv: func(name string) string { return env[name] }}}
		check.NoError(t, c.printTables(tables...))
		return out.String()
	}
	const row = "task_abcdefghijklmnop\tfailed\t-\n"
	check.Equal(t, "a list", printed(map[string]string{"TERM": "xterm"}, list), row)
	check.Equal(t, "two tables", printed(nil, [][]string{{"Error", "a\tb\nc"}}, list), "Error\ta b\n\tc\n\nTASK\tSTATUS\tPR\n"+row)
	check.Text(t, printed(map[string]string{"CLICOLOR_FORCE": "1"}, list), "\t\x1b[31mfailed\x1b[m\t")
	check.Equal(t, "with NO_COLOR", printed(map[string]string{"CLICOLOR_FORCE": "1", "NO_COLOR": "yes"}, list), row)
}

func TestRelativeTimes(t *testing.T) {
	t.Parallel()
	now := time.Date(2026, 3, 10, 12, 0, 0, 0, time.Local)
	for away, want := range map[time.Duration]string{
		-59 * time.Second: "just now", -time.Minute: "1m ago", -119 * time.Minute: "1h ago", -49 * time.Hour: "2d ago",
		3 * time.Hour: "in 3h", -40 * 24 * time.Hour: "2026-01-29",
	} {
		check.Equal(t, away.String(), relative(now.Add(away), now), want)
	}
}

func TestAPatchIsColouredByWhereALineStands(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	check.NoError(t, paintPatch(&out, strings.NewReader("diff --git a/x b/x\n--- a/x\n@@ -1 +1 @@\n--- a comment\n+\tnew\x1b[2J\n same")))
	check.Equal(t, "the patch", strings.ReplaceAll(out.String(), "\x1b", "^"),
		"^[1mdiff --git a/x b/x^[m\n^[1m--- a/x^[m\n^[36m@@ -1 +1 @@^[m\n^[31m--- a comment^[m\n^[32m+\tnew�[2J^[m\n same")
}
