import { ChevronRight, CircleHelp, FileText, Info, ShieldCheck, ShieldX, Workflow } from "lucide-react";
import { api, ofRepository } from "../api/client";
import { blobUrl } from "../api/downloads";
import { useCan } from "../api/me";
import { useAction } from "../api/queries";
import type { Cause } from "../api/schema.gen";
import { Snippet } from "../code/lazy";
import { isImage } from "../lib/format";
import { plainOutput } from "../lib/output";
import { useTask } from "../task/context";
import { Button } from "../ui/Button";
import { Markdown } from "../ui/Markdown";
import { Age, AuthorName, CauseLink, Prose } from "../ui/text";
import { describeCall } from "./calls";
import { glimpseOf, type RowOf, splitAttachments, splitOutput } from "./rows";

export function UserRow({ row: { message, time } }: { row: RowOf<"user"> }) {
  const { id } = useTask();
  const { text, attachments } = splitAttachments(message.text);
  return (
    <div className="said">
      <div className="row small">
        <strong className="truncate">
          <AuthorName by={message.by} />
        </strong>
        <Age time={time} />
      </div>
      <p className="text" dir="auto">
        {text}
      </p>
      {attachments.length > 0 && (
        <div className="attachments">
          {attachments.map(({ name, blob }) => (
            <a key={name + blob} className={isImage(name) ? undefined : "attachment"} href={blobUrl(id, blob)} download={name}>
              {isImage(name) ? (
                <img className="picture small" src={blobUrl(id, blob)} alt={name} />
              ) : (
                <>
                  <FileText className="muted" /> <span className="truncate">{name}</span>
                </>
              )}
            </a>
          ))}
        </div>
      )}
      {message.blob && <WholeMessage blob={message.blob} />}
    </div>
  );
}

export function WholeMessage({ blob }: { blob: string }) {
  return (
    <a className="link small" href={blobUrl(useTask().id, blob)} download="message.txt">
      Download the whole message
    </a>
  );
}

interface CausedProps {
  row: RowOf<"user">;
  cause: Cause;
  open: boolean;
  toggle(): void;
}

/** A message that Foundry has written from something on GitHub. It is folded, since it may quote logs and whole threads. */
export function CausedRow({ row: { message, time }, cause, open, toggle }: CausedProps) {
  return (
    <article className="said caused" aria-label="From GitHub">
      <div className="row small">
        <Workflow className="muted" />
        <p className="text">
          <strong>From GitHub:</strong> <CauseLink cause={cause} />
        </p>
        <Age time={time} />
      </div>
      <button type="button" className="fold small" aria-expanded={open} onClick={toggle}>
        <bdi className="truncate">{open ? "What the agent was told" : glimpseOf(message.text)}</bdi>
        <ChevronRight className="fold-mark" />
      </button>
      {open && <Snippet text={message.text} />}
      {open && message.blob && <WholeMessage blob={message.blob} />}
    </article>
  );
}

export function AssistantRow({ row: { text, state } }: { row: RowOf<"assistant"> }) {
  return (
    <div className="reply">
      <Markdown text={text} streaming={state === "streaming"} />
      {state === "cut-off" && <p className="muted small">The reply was cut off here.</p>}
    </div>
  );
}

const decisions = { once: "allowed", always: "always allowed", no: "denied" };

export function QuestionRow({ row: { question, answer } }: { row: RowOf<"question"> }) {
  if (question.kind === "approval") {
    const decision = answer?.decision;
    return (
      <div className="aside">
        {decision && decision !== "no" ? <ShieldCheck /> : <ShieldX />}
        <p className="text">
          {answer && decision ? <AuthorName by={answer.by} /> : "Nobody"} {decision ? decisions[decision] : "answered about"}{" "}
          <code className="prose-code">{describeCall(question.tool, question.input).subject.slice(0, 300) || question.tool}</code>
          {answer?.text && `: ${answer.text}`}
        </p>
      </div>
    );
  }
  return (
    <div className="said asked">
      <div className="row muted small">
        <CircleHelp /> The agent asked
      </div>
      <Markdown text={question.text} />
      {answer ? (
        <p className="text answer">
          <strong>
            <AuthorName by={answer.by} />:
          </strong>{" "}
          <bdi>{answer.text}</bdi>
        </p>
      ) : (
        <p className="muted answer">The turn went on without an answer.</p>
      )}
    </div>
  );
}

export function NoticeRow({ row: { notice } }: { row: RowOf<"notice"> }) {
  const { repositoryId } = useTask();
  const allow = useAction((host: string) =>
    api.POST("/v1/repositories/{repository}/hosts", { ...ofRepository(repositoryId), body: { host } }),
  );
  const admin = useCan("admin");
  const { host } = notice;
  const { text, output } = splitOutput(notice.text);
  return (
    <div className="aside">
      {notice.kind === "workflow" ? <Workflow /> : <Info />}
      <div className="grow">
        <p className="text">
          <Prose text={text} />
        </p>
        {output && <Snippet text={plainOutput(output)} />}
      </div>
      {host && admin && (
        <Button
          title={`Allow ${host} for this repository`}
          busy={allow.isPending}
          disabled={allow.isSuccess}
          onClick={() => allow.mutate(host)}
        >
          {allow.isSuccess ? "Allowed" : "Allow"}
        </Button>
      )}
    </div>
  );
}
