import { processFile } from "@pierre/diffs";
import { useQueries } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { api, ofSession } from "../api/client";
import { downloadUrl, readText } from "../api/downloads";
import { useLocalDraft } from "../compose/useSending";
import { plural } from "../lib/format";
import { useTask, useTaskState } from "../task/context";
import { useView } from "../task/view";
import { IconButton } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { Field, SelectField, TextArea } from "../ui/fields";
import { isBesideRun } from "../workflow/steering";
import { type Comment, hasText, placeOf, reviewMessage, useComments } from "./comments";
import { moved } from "./patch";
import { scopeQuery } from "./scope";

/** The comments, each where its lines are now, also in files that are out of view. If a patch cannot be read, the quotes still tell. */
function useMoved(written: Comment[]) {
  const { task, diffRevision } = useTaskState();
  const urlOf = ({ scope, path }: Comment) => downloadUrl(task.id, "diff/file", { ...scopeQuery(scope), path });
  const urls = [...new Set(written.map(urlOf))];
  const patches = useQueries({
    queries: urls.map((url) => ({
      queryKey: ["commented", url, diffRevision],
      queryFn: async () => processFile(await readText(url), { isGitDiff: true }) ?? null,
      gcTime: 0,
    })),
  });
  const comments = written.map((comment) => {
    const diff = patches[urls.indexOf(urlOf(comment))]?.data;
    return diff ? moved(diff, comment) : comment;
  });
  return { comments, placing: patches.some(({ isPending }) => isPending) };
}

export function SendReview({ session: preferred }: { session: string }) {
  const task = useTask();
  const { comments: all, remove } = useComments(task.id);
  const { comments, placing } = useMoved(all.filter(hasText));
  const sessions = task.sessions.filter(({ id, status }) => status !== "closed" && !isBesideRun(task, id));
  const [session, setSession] = useState((sessions.find(({ id }) => id === preferred) ?? sessions[0])?.id ?? preferred);
  const { text: summary, write: setSummary } = useLocalDraft(`review:${task.id}`);
  const { show } = useView();

  async function send() {
    if (comments.length === 0 && !summary.trim()) throw new Error("There is nothing left to send.");
    await api.POST("/v1/sessions/{session}/messages", { ...ofSession(session), body: { text: reviewMessage(summary, comments) } });
    remove(all);
    setSummary("");
    await show({ session });
  }

  return (
    <FormDialog
      title={`Send ${plural(comments.length, "comment")} as one message`}
      verb="Send to the agent"
      wide
      disabled={placing}
      submit={send}
    >
      <Field label="Overall (optional)">{(control) => <TextArea {...control} rows={2} value={summary} onChange={setSummary} />}</Field>
      <ul className="card">
        {comments.map((comment) => (
          <li key={comment.id}>
            <div className="grow">
              <p className="muted small truncate">
                {comment.path}, {placeOf(comment)}
              </p>
              <p className="text">{comment.text}</p>
            </div>
            <IconButton icon={Trash2} label="Delete the comment" onClick={() => remove([comment])} />
          </li>
        ))}
      </ul>
      {sessions.length > 1 && (
        <SelectField label="To" options={sessions.map(({ id, title }) => [id, title])} value={session} onChange={setSession} />
      )}
    </FormDialog>
  );
}
