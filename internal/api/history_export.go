package api

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/jackc/pgx/v5"

	"github.com/foundry-agents/foundry/actors/history"
	"github.com/foundry-agents/foundry/actors/organization"
	"github.com/foundry-agents/foundry/actors/user"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/spreadsheet"
)

const (
	// exportPage bounds an export's memory. Between two pages it holds no connection, however slowly it is read.
	exportPage = 1000
	// exportNames bounds the authors' names that it remembers.
	exportNames = 10_000
)

type exportInput struct {
	HistoryQuery
	Format contracts.ExportFormat `query:"format" enum:"jsonl,csv" default:"jsonl"`
}

// recordWriter writes an export in one format.
type recordWriter struct {
	write func(contracts.HistoryRecord) error
	flush func() error
}

var exportFormats = map[contracts.ExportFormat]struct {
	contentType string
	begin       func(io.Writer) (recordWriter, error)
}{
	contracts.ExportJSONLines: {linesType, beginJSONLines},
	contracts.ExportCSV:       {"text/csv; charset=utf-8", beginCSV},
}

func beginJSONLines(w io.Writer) (recordWriter, error) {
	buffered := bufio.NewWriter(w)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	return recordWriter{flush: buffered.Flush, write: func(r contracts.HistoryRecord) error { return encoder.Encode(r) }}, nil
}

func beginCSV(w io.Writer) (recordWriter, error) {
	sheet, err := spreadsheet.NewWriter(w,
		"time", "name", "action", "organization", "repository", "branch", "detail", "taskId", "userId", "tokenId", "organizationId", "repositoryId", "number")
	return recordWriter{flush: sheet.Flush, write: func(r contracts.HistoryRecord) error {
		return sheet.Write(r.Time.UTC().Format(time.RFC3339Nano), r.Name, string(r.Action), r.Organization, r.Repository, r.Branch, r.Detail, string(r.TaskID),
			string(r.By.UserID), string(r.By.TokenID), string(r.OrganizationID), string(r.RepositoryID), strconv.FormatInt(r.Number, 10))
	}}, err
}

func (a *api) exportRoute() {
	op := answering(http.StatusOK, operation(http.MethodGet, "/v1/history/export", "exportHistory", "Download who did what, oldest first"),
		"A `HistoryRecord` on each line, or CSV in which an apostrophe precedes whatever a spreadsheet could take for a formula.")
	op.Responses = streamedLines[contracts.HistoryRecord](a)
	op.Responses["200"].Content["text/csv"] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
	route(a, contracts.RoleViewer, op, func(ctx context.Context, c call, in *exportInput) (*huma.StreamResponse, error) {
		sight, err := a.guard.Sight(ctx, c.Principal)
		if err != nil {
			return nil, err
		}
		filter, err := a.historyFilter(ctx, c, sight.In(c.scope.Organization), in.HistoryQuery)
		if err != nil {
			return nil, err
		}
		return &huma.StreamResponse{Body: func(response huma.Context) {
			response.SetHeader("Content-Type", exportFormats[in.Format].contentType)
			response.SetHeader("Content-Disposition", fmt.Sprintf(`attachment; filename="foundry-history-%s.%s"`, time.Now().UTC().Format(time.DateOnly), in.Format))
			if err := a.export(response.Context(), response.BodyWriter(), in.Format, filter); err != nil {
				if response.Context().Err() == nil {
					a.Log.WarnContext(ctx, "an export of the history broke off", "error", err)
				}
				// A broken connection keeps the client from taking the part for the whole.
				panic(http.ErrAbortHandler)
			}
		}}, nil
	})
}

func (a *api) export(ctx context.Context, w io.Writer, format contracts.ExportFormat, filter history.Filter) error {
	out, err := exportFormats[format].begin(w)
	if err != nil {
		return err
	}
	names := map[authorIn]string{}
	filter.Limit = exportPage
	for record, err := range history.Records(ctx, a.DB, filter) {
		if err != nil {
			return err
		}
		if record.Name, err = a.nameOf(ctx, authorIn{record.By, record.OrganizationID}, names); err != nil {
			return err
		}
		if err := out.write(record); err != nil {
			return err
		}
	}
	return out.flush()
}

// authorIn has the organization too, since it is among its members that an author without a token is looked for.
type authorIn struct {
	contracts.Author
	organization contracts.OrganizationID
}

func (a *api) nameOf(ctx context.Context, by authorIn, known map[authorIn]string) (string, error) {
	if name, ok := known[by]; ok || by.Author == (contracts.Author{}) {
		return name, nil
	}
	if len(known) == exportNames {
		clear(known)
	}
	if by.OnGitHub() {
		members, err := organization.Members(ctx, a.DB, by.organization)
		known[by] = contracts.MemberList{Members: members}.NameOf(by.UserID)
		return known[by], err
	}
	profile, err := user.Profile(ctx, a.DB, by.TokenID)
	if errors.Is(err, pgx.ErrNoRows) {
		profile.Name, err = string(by.UserID), nil
	}
	known[by] = profile.Name
	return profile.Name, err
}
