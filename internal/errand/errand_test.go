package errand_test

import (
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/errand"
	"github.com/foundry-agents/foundry/internal/markdown"
)

func by(login, body string) github.Writing {
	return github.Writing{Author: github.Writer{Login: login}, Body: body}
}

func TestWhatIsAMention(t *testing.T) {
	talk := errand.Talk{Handle: "my_bot"}
	for body, want := range map[string]bool{
		"@my_bot go":                           true,
		"Could you, @MY_BOT?":                  true,
		"First\r\n\r\n- **@my_bot** this":      true,
		"(@my_bot)":                            true,
		"> <!-- foundry:x -->\n\n@my_bot more": true,
		"@my_bots go":                          false,
		"@my_bot-two go":                       false,
		"@my_bot/team go":                      false,
		"mail@my_bot":                          false,
		"https://example.com/@my_bot":          false,
		"`@my_bot`":                            false,
		"```\n@my_bot\n```":                    false,
		"    @my_bot":                          false,
		"> said\n@my_bot go":                   false,
		"<!-- @my_bot -->":                     false,
		markdown.Mark("x") + "\n@my_bot go":    false,
	} {
		check.Equal(t, body, talk.Addresses(by("ann", body)), want)
	}
}

func TestNoLineOfAQuotationEscapesIt(t *testing.T) {
	check.Equal(t, "the quotation", errand.Quote("a\rb\r\nc\u2028d\n\ne", 100), "> a\n> b\n> c\n> d\n> \n> e")
}

func TestAFollowUpHasOnlyWhatWasSaidSinceTheLastMention(t *testing.T) {
	talk := errand.Talk{Handle: "foundry", Issue: github.Issue{Number: 7, Title: "The title"}, Comments: []github.Writing{
		by("rob", "early"), by("ann", "@foundry first"), by("ann", markdown.Mark("x")+"\nstatus"), by("rob", "late"), by("ann", "@foundry second"), by("rob", "after"),
	}}
	request := talk.Mention(talk.Comments[4])
	check.Text(t, request.Opening, "@foundry second", "> The title", "> early", "> @foundry first", "> late")
	check.Text(t, request.FollowUp, "@foundry second", "> late")
	for _, word := range []string{"early", "first", "status", "after"} {
		check.Equal(t, "whether the follow-up has "+word, strings.Contains(request.FollowUp, word), false)
	}
}

func TestALongThreadKeepsItsLatestComments(t *testing.T) {
	talk := errand.Talk{Handle: "foundry"}
	for range 100 {
		talk.Comments = append(talk.Comments, by("rob", strings.Repeat("x", 60_000)))
	}
	talk.Comments = append(talk.Comments, by("rob", "the last"))
	opening := talk.Label(github.Labelling{}).Opening
	check.Text(t, opening, "(93 earlier ones are left out.)", "> the last")
	check.Equal(t, "whether it fits in a message", len(opening) < 64<<10, true)
}

func TestAnswersAreFoundHoweverAModelDressesThem(t *testing.T) {
	answers, rest := errand.Answers("All done.\n\n- **Thread 12:** Renamed.\n  Twice.\n### thread #34 (a.go): No.\nThread 12 was hard.")
	check.Equal(t, "the answers", answers, map[int64]string{12: "Renamed.\n  Twice.", 34: "No.\nThread 12 was hard."})
	check.Equal(t, "the rest", rest, "All done.")
}
