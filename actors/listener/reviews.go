package listener

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/internal/markdown"
)

func reviewKey(review github.WrittenReview) string { return fmt.Sprint("review-", review.ID) }

func (r *reading) reviews(ctx context.Context) error {
	if !r.talk.Issue.IsPull {
		return nil
	}
	number := r.talk.Issue.Number
	reviews, err := r.GitHub.WrittenReviews(ctx, r.repository.Name, number)
	reviews = slices.DeleteFunc(reviews, func(review github.WrittenReview) bool { return !r.isNew(reviewKey(review), review.Writing) })
	if err != nil || len(reviews) == 0 {
		return err
	}
	if r.talk.LineComments, err = r.GitHub.LineComments(ctx, r.repository.Name, number); err != nil {
		return err
	}
	for _, review := range reviews {
		if err := r.review(ctx, review); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) review(ctx context.Context, review github.WrittenReview) error {
	comments := slices.DeleteFunc(slices.Clone(r.talk.LineComments), func(c github.LineComment) bool { return c.Review != review.ID })
	wordless := strings.TrimSpace(review.Body) == ""
	if wordless && len(comments) == 0 && review.State == contracts.ReviewCommented {
		// GitHub takes no such review, so its comments have yet to show.
		return nil
	}
	summons := message.Summons{Key: reviewKey(review), Addressed: r.talk.Addresses(review.Writing)}
	// Each of Foundry's answers is a review too, and with a personal token it has a writer's name.
	comments = slices.DeleteFunc(comments, func(c github.LineComment) bool { return markdown.IsMarked(c.Body) })
	for _, comment := range comments {
		summons.Addressed = summons.Addressed || r.talk.Addresses(comment.Writing)
		if !slices.Contains(summons.Threads, comment.Thread) {
			summons.Threads = append(summons.Threads, comment.Thread)
		}
	}
	if len(comments) > 0 {
		summons.Acknowledge = github.OnLineComment(comments[0].ID)
	}
	asksNothing := len(comments) == 0 && (wordless || review.State == contracts.ReviewApproved && !summons.Addressed)
	if asksNothing || review.State == contracts.ReviewDismissed {
		r.judged = append(r.judged, summons.Key)
		return nil
	}
	summons.Cause = contracts.Cause{Kind: contracts.CauseReview, Summary: fmt.Sprintf("%s reviewed #%d", review.Author.Login, r.talk.Issue.Number)}
	return r.judge(ctx, review.Writing, summons, r.talk.Review(review, comments))
}
