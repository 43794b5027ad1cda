import type { PullRequest } from "../api/schema.gen";
import { checkLooks, pullLook, StatusIcon } from "../ui/status";
import { ExternalLink } from "../ui/text";

export function ReviewBadge({ review }: Pick<PullRequest, "review">) {
  if (!review) return null;
  return review === "approved" ? <span className="badge green">Approved</span> : <span className="badge red">Changes requested</span>;
}

export function PullTitle({ pull }: { pull: PullRequest }) {
  return (
    <ExternalLink className="side-row" href={pull.url} title={pull.title}>
      <StatusIcon look={pullLook(pull)} />
      <strong className="grow truncate">{pull.title}</strong>
      <ReviewBadge review={pull.review} />
      <span className="muted small">#{pull.number}</span>
    </ExternalLink>
  );
}

const failedFirst = ["failure", "pending", "success", "neutral"];

export function PullChecks({ pull }: { pull: PullRequest }) {
  const checks = pull.checks?.items?.toSorted((a, b) => failedFirst.indexOf(a.state) - failedFirst.indexOf(b.state)) ?? [];
  return checks.map((check, index) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: two workflows may each have a check of one name.
    <ExternalLink key={index} className="side-row" href={check.url}>
      <StatusIcon look={checkLooks[check.state]} />
      <span className="grow truncate">{check.name}</span>
      {check.state === "failure" && <span className="muted small">{check.conclusion?.replaceAll("_", " ")}</span>}
    </ExternalLink>
  ));
}
