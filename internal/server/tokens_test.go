package server_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/server"
)

const day = 24 * time.Hour

// held is an API token with its client.
type held struct {
	*client.Client
	contracts.TokenInfo
}

func (w *world) mint(by *client.Client, name string, role contracts.Role, lifetime time.Duration) held {
	token := must(by.CreateToken(w.ctx, contracts.CreateTokenRequest{Organization: "acme", Name: name, Role: role, Seconds: int64(lifetime / time.Second)}))
	return held{must(client.New(w.url, token.Token)), token.TokenInfo}
}

func (w *world) listedBy(c *client.Client) string {
	var all []string
	for token, err := range c.Tokens(w.ctx, "") {
		all = append(all, strings.TrimSpace(string(must(token, err).Kind)+" "+token.Name))
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

func (w *world) wantWorking(want bool, clients ...*client.Client) {
	w.t.Helper()
	for i, c := range clients {
		if _, err := c.Me(w.ctx); want && err != nil || !want && contracts.CodeOf(err) != contracts.CodeUnauthenticated {
			w.t.Errorf("token %d: got %v, want it to work: %t", i, err, want)
		}
	}
}

func approvalOf(login client.Login) contracts.ApproveLoginRequest {
	query := must(url.Parse(login.URL)).Query()
	return contracts.ApproveLoginRequest{Hash: query.Get("hash"), Host: query.Get("host"), Code: login.Code}
}

func (w *world) commandLineOf(browser *client.Client) held {
	login := client.NewLogin(w.url, "laptop")
	return held{must(client.New(w.url, login.Token)), must(browser.ApproveLogin(w.ctx, approvalOf(login)))}
}

func TestATokenExpiresAndEndsWithTheOneThatMadeIt(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.add("acme/api")
	check.Equal(t, "the default lifetime", time.Until(w.tokenFor("acme", contracts.RoleViewer).ExpiresAt).Round(time.Hour), 90*day)
	for says, request := range map[string]contracts.CreateTokenRequest{
		"365 days at most": {Seconds: 365*24*3600 + 1}, "at most": {Seconds: 1 << 62}, "seconds": {Seconds: -1},
		"one line": {Name: "a\nb"}, "control": {Name: "a\x00"}, "holds a token": {Name: w.token}, "100": {Name: strings.Repeat("x", 101)},
	} {
		request.Organization, request.Role = "acme", contracts.RoleViewer
		_, err := w.CreateToken(w.ctx, request)
		wantProblem(t, err, contracts.CodeInvalid, says)
	}

	parent, other := w.mint(w.Client, "parent", contracts.RoleAdmin, day), w.mint(w.Client, "other", contracts.RoleMember, 365*day)
	browser := w.signInByLink(parent.Client).Client
	child, commandLine := w.mint(browser, "child", contracts.RoleAdmin, 30*day), w.commandLineOf(browser)
	grandchild := w.mint(child.Client, "grandchild", contracts.RoleViewer, time.Hour)
	check.Equal(t, "the ends of what it has made", []time.Time{child.ExpiresAt, commandLine.ExpiresAt}, []time.Time{parent.ExpiresAt, parent.ExpiresAt})
	check.Equal(t, "a shorter lifetime", time.Until(grandchild.ExpiresAt).Round(time.Minute), time.Hour)
	_, err := child.CreateToken(w.ctx, contracts.CreateTokenRequest{Organization: "acme", Role: contracts.RoleViewer, Author: "Owner <o@example.com>"})
	wantProblem(t, err, contracts.CodeInvalid, "only the server's owner")

	do(browser.SignOut(w.ctx))
	w.wantWorking(true, child.Client, commandLine.Client)
	was, announced := must(grandchild.Me(w.ctx)), w.accessAnnouncements()
	must(w.RevokeToken(w.ctx, parent.ID))
	must(w.RevokeToken(w.ctx, parent.ID))
	w.wantWorking(false, parent.Client, child.Client, grandchild.Client, commandLine.Client)
	check.Equal(t, "the announcements", w.accessAnnouncements(), announced+1)
	check.Equal(t, "its name afterwards", must(other.Author(w.ctx, grandchild.ID)), was.AuthorProfile)
	check.Equal(t, "what is left", w.listedBy(w.Client), "api, api other")

	must(w.database().Exec(w.ctx, `UPDATE tokens SET expires_at = now() WHERE id = $1`, other.ID))
	w.wantWorking(false, other.Client)
	_, err = w.RevokeToken(w.ctx, must(w.Me(w.ctx)).TokenID)
	wantProblem(t, err, contracts.CodeInvalid, "data folder")
}

func TestAdminsManageAPITokensAndEverybodyTheirOwnSignIns(t *testing.T) {
	t.Parallel()
	w := startAsTeam(t)
	olivia, mia, miasPhone := w.signIn("olivia"), w.signIn("mia"), w.signIn("mia")
	ownersBrowser, miasLaptop := w.signInByLink(w.Client).Client, w.commandLineOf(mia)
	lent, deploy := w.mint(w.Client, "lent", contracts.RoleViewer, 0), w.mint(olivia, "deploy", contracts.RoleAdmin, 0)
	borrower := w.signInByLink(lent.Client).Client
	must(w.github.CreateRepository("globex/web", "main", nil))
	w.github.Install("globex")
	must(w.AddRepository(w.ctx, "globex/web"))
	elsewhere := w.tokenFor("globex", contracts.RoleAdmin)

	check.Equal(t, "the owner's list", w.listedBy(w.Client), "api, api deploy, api lent, browser")
	check.Equal(t, "an admin's", w.listedBy(olivia), "api deploy, api lent, browser")
	check.Equal(t, "her token's", w.listedBy(deploy.Client), "api deploy, api lent")
	check.Equal(t, "a member's", w.listedBy(miasLaptop.Client), "browser, browser, cli laptop")
	check.Equal(t, "a borrower's", w.listedBy(borrower), "api lent, browser")
	for by, others := range map[*client.Client][]*client.Client{
		mia: {olivia, lent.Client}, olivia: {mia, ownersBrowser, w.Client, must(client.New(w.url, elsewhere.Token))},
		borrower: {ownersBrowser, deploy.Client}, deploy.Client: {olivia},
	} {
		for _, other := range others {
			_, err := by.RevokeToken(w.ctx, must(other.Me(w.ctx)).TokenID)
			wantProblem(t, err, contracts.CodeNotFound, "no token or sign-in")
		}
	}

	check.Equal(t, "whom her token shows as", must(deploy.Me(w.ctx)).Name, "Olivia Owner")
	check.Equal(t, "its lifetime, beyond her browser's", time.Until(deploy.ExpiresAt).Round(time.Hour), 90*day)
	_, err := olivia.CreateToken(w.ctx, contracts.CreateTokenRequest{Organization: "acme", Role: contracts.RoleMember, Author: "Mia Member <mia@example.com>"})
	wantProblem(t, err, contracts.CodeInvalid, "only the server's owner")

	must(miasLaptop.RevokeToken(w.ctx, must(miasPhone.Me(w.ctx)).TokenID))
	must(olivia.RevokeToken(w.ctx, lent.ID))
	w.wantWorking(false, miasPhone, lent.Client, borrower)
	w.wantWorking(true, mia, miasLaptop.Client)

	must(w.SetRole(w.ctx, "acme", "mia", contracts.RoleAdmin))
	must(w.SetRole(w.ctx, "acme", "olivia", contracts.RoleViewer))
	check.Equal(t, "her token's role once she is a viewer", must(deploy.Me(w.ctx)).Role, contracts.RoleViewer)
	must(olivia.RevokeToken(w.ctx, deploy.ID))
}

func TestACommandLineGetsTheRightsOfTheBrowserThatTypesItsCode(t *testing.T) {
	t.Parallel()
	w := startAsTeam(t)
	mia, login := w.signIn("mia"), client.NewLogin(w.url, "laptop")
	request, commandLine := approvalOf(login), must(client.New(w.url, login.Token))
	check.Equal(t, "whether the address has the token or the code", strings.Contains(login.URL, login.Token) || strings.Contains(login.URL, login.Code), false)
	_, err := w.ApproveLogin(w.ctx, request)
	wantProblem(t, err, contracts.CodeInvalid, "only a signed-in browser")
	request.Code = client.NewLogin(w.url, "").Code
	_, err = mia.ApproveLogin(w.ctx, request)
	wantProblem(t, err, contracts.CodeInvalid, "not this request's code")
	w.wantWorking(false, commandLine)

	request.Code = " " + strings.ToLower(strings.ReplaceAll(login.Code, "-", ""))
	approved := must(mia.ApproveLogin(w.ctx, request))
	me := must(commandLine.AwaitApproval(w.ctx))
	check.Equal(t, "who it is", fmt.Sprint(me.Name, " ", me.Role, " ", time.Until(approved.ExpiresAt).Round(time.Hour)), fmt.Sprint("Mia Member member ", 90*day))
	w.wantUnstored(login.Token)

	// Nobody takes it over, or brings it back.
	olivia := w.signIn("olivia")
	do(commandLine.SignOut(w.ctx))
	for _, browser := range []*client.Client{olivia, mia} {
		_, err = browser.ApproveLogin(w.ctx, request)
		wantProblem(t, err, contracts.CodeConflict, "approved before")
	}
	w.wantWorking(false, commandLine)

	viewer := w.mint(olivia, "", contracts.RoleViewer, 0)
	confined := w.commandLineOf(w.signInByLink(viewer.Client).Client)
	check.Equal(t, "what a viewer's browser hands on", fmt.Sprint(confined.Role, confined.OrganizationID), fmt.Sprint(viewer.Role, viewer.OrganizationID))
}

func TestNewTokensAndSignInsShareAPersonsLimits(t *testing.T) {
	t.Parallel()
	w := startAsTeam(t, func(o *server.Options) { o.Config.UserConnections = 2 })
	olivia, lent := w.signIn("olivia"), w.mint(w.Client, "", contracts.RoleAdmin, 0)
	hers := []*client.Client{olivia, w.signIn("olivia"), w.mint(olivia, "", contracts.RoleMember, 0).Client}
	theirs := []*client.Client{lent.Client, w.signInByLink(lent.Client).Client, w.mint(lent.Client, "", contracts.RoleMember, 0).Client}
	for i, c := range slices.Concat(hers, theirs) {
		must(c.Attach(w.ctx, "acme/api", "notes", fmt.Append(nil, i)))
	}
	var holders int
	do(w.database().QueryRow(w.ctx, `SELECT count(DISTINCT task_id) FROM blob_chunks WHERE owner = 'upload'`).Scan(&holders))
	check.Equal(t, "those whom the uploads count against", holders, 2)
	session := w.atEase().id
	attachment := must(olivia.Attach(w.ctx, "acme/api", "notes", []byte("hers")))
	must(hers[1].Send(w.ctx, session, "Read this", attachment))
	_, err := lent.Send(w.ctx, session, "Read this", attachment)
	wantProblem(t, err, contracts.CodeInvalid, "not been uploaded by you")

	for _, c := range hers[:2] {
		w.follow(c.Subscribe(w.ctx, contracts.AppTopic)).next()
	}
	_, err, _ = w.follow(hers[2].Subscribe(w.ctx, contracts.AppTopic)).pull()
	wantProblem(t, err, contracts.CodeTooMany, "at most 2")
}

func TestALineOfTokensHasALimit(t *testing.T) {
	t.Parallel()
	w := startAsTeam(t)
	last := w.Client
	for range contracts.MaxTokenDepth + 1 {
		last = w.mint(last, "", contracts.RoleAdmin, time.Hour).Client
	}
	_, err := last.CreateToken(w.ctx, contracts.CreateTokenRequest{Organization: "acme", Role: contracts.RoleViewer})
	wantProblem(t, err, contracts.CodeConflict, "the limit")
	_, err = last.CreateSignInLink(w.ctx)
	wantProblem(t, err, contracts.CodeConflict, "the limit")
	w.wantWorking(true, last)
}
