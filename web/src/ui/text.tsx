import { type ComponentProps, Fragment, useSyncExternalStore } from "react";
import { useAuthorName } from "../api/me";
import type { Author, Cause, TaskSummary } from "../api/schema.gen";
import { capitalize, formatAge, formatCount } from "../lib/format";

/** One of the server's sentences, in which backticks mark commands. */
export function Prose({ text }: { text: string }) {
  // A first word that is an id, a path or a host keeps its spelling.
  const parts = (/^[a-z]+ /.test(text) ? capitalize(text) : text).split(/`([^`\n]+)`/);
  return parts.map((part, index) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: the parts have nothing but their place.
    <Fragment key={index}>{index % 2 === 1 ? <code className="prose-code">{part}</code> : part}</Fragment>
  ));
}

const isWebUrl = (url: string | undefined): url is string => /^https?:\/\//i.test(url ?? "");

/** A link to another site. Any other address, such as a script's, leaves only the text. */
export function ExternalLink({ href, children, ...rest }: ComponentProps<"a">) {
  if (!isWebUrl(href)) return <span className={rest.className === "link" ? undefined : rest.className}>{children}</span>;
  return (
    <a href={href} target="_blank" rel="noopener noreferrer" {...rest}>
      {children}
    </a>
  );
}

/** What on GitHub has made Foundry act. Others have written parts of it, so it is only ever text. */
export function CauseLink({ cause: { summary, url } }: { cause: Cause }) {
  return (
    <ExternalLink className="link" href={url}>
      <bdi>{summary}</bdi>
    </ExternalLink>
  );
}

const minute = 60_000;

function everyMinute(listener: () => void) {
  const timer = setInterval(listener, minute);
  return () => clearInterval(timer);
}

export function Age({ time }: { time: string }) {
  const date = new Date(time);
  const age = useSyncExternalStore(everyMinute, () => formatAge(date, Date.now()));
  return (
    <time className="muted small nowrap" dateTime={time} title={date.toLocaleString()}>
      {age}
    </time>
  );
}

export function AuthorName({ by }: { by: Author }) {
  return <bdi>{useAuthorName(by)}</bdi>;
}

/** Tells attempts apart in a list, where they have the same title. */
export function AttemptMark({ task: { attempt } }: { task: Pick<TaskSummary, "attempt"> }) {
  return attempt && <span className="muted small nowrap">attempt {attempt}</span>;
}

export function LineCounts({ additions, deletions }: { additions: number; deletions: number }) {
  return (
    <span className="counts">
      {additions > 0 && <span className="green">+{formatCount(additions)}</span>}
      {deletions > 0 && <span className="red">−{formatCount(deletions)}</span>}
    </span>
  );
}
