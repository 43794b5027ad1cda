import { Suspense, useState } from "react";
import { api, ofTask } from "../api/client";
import { useCan } from "../api/me";
import { useAction } from "../api/queries";
import type { Edit, Task } from "../api/schema.gen";
import { useStored } from "../lib/stored";
import { Button } from "../ui/Button";
import { useOpenDialog } from "../ui/Dialog";
import { lazyPart } from "../ui/lazyPart";
import { Note, type Tone } from "../ui/states";
import { ExternalLink } from "../ui/text";
import { useCanEdit, useTask } from "./context";
import { ArchiveTask } from "./taskDialogs";

const AttemptNotes = lazyPart(() => import("../attempts/AttemptNotes"));
const UpkeepNotes = lazyPart(() => import("../upkeep/UpkeepNotes"));

interface Outcome {
  /** Set if it can be dismissed, and the same for as long as it is the same outcome. */
  id?: string;
  tone: Tone;
  text: string;
  action?: "retry" | "cancel" | "undo" | "view" | "unarchive" | "archive";
}

const edits: Record<Edit["kind"], [doing: string, done: string, failed: string]> = {
  rewind: ["Rewinding…", "Rewound.", "The rewind has failed"],
  revert: ["Reverting the file…", "The file is reverted.", "The file could not be reverted"],
  update: ["Merging the base branch…", "The base branch is merged.", "The base branch could not be merged"],
  rename: ["Renaming the branch…", "The branch is renamed.", "The branch could not be renamed"],
  "catch-up": [
    "Taking in what others have pushed…",
    "What others have pushed is taken in.",
    "What others have pushed could not be taken in",
  ],
};

function ofEdit({ number, kind, running, error }: Edit): Outcome | undefined {
  const [doing, done, failed] = edits[kind];
  const id = `edit ${number}`;
  if (running) return { tone: "busy", text: doing };
  // Nobody has asked for it, so its success is no news.
  if (kind === "catch-up" && !error) return undefined;
  return error
    ? { id, tone: "error", text: `${failed}: ${error}` }
    : { id, tone: "success", text: done, action: kind === "rewind" ? "undo" : undefined };
}

function ofPublication({ publication, pullRequest, branch }: Task): Outcome | undefined {
  if (!publication) return undefined;
  const id = `publication ${publication.number}`;
  if (publication.status === "running") return { tone: "busy", text: "Publishing…", action: "cancel" };
  if (publication.status === "failed") return { id, tone: "error", text: `Not published: ${publication.error}` };
  const pushed = `Pushed ${publication.commit?.slice(0, 7)} to ${branch}`;
  return pullRequest
    ? { id, tone: "success", text: `${pushed}, for pull request #${pullRequest.number}.`, action: "view" }
    : { id, tone: "success", text: `${pushed}.` };
}

export function outcomesOf(task: Task): Outcome[] {
  if (task.status === "archived")
    return [{ tone: "info", text: "This task is archived. Its transcripts and diff are kept.", action: "unarchive" }];
  const { conflicts } = task.changes.git;
  const warnings = [
    task.delay && `The task waits, and goes on by itself: ${task.delay}`,
    ...(task.warnings ?? []),
    task.checkpoints.error && `The latest work is only in the sandbox, because it could not be saved: ${task.checkpoints.error}`,
    task.changes.error && `The diff may be out of date: ${task.changes.error}`,
    conflicts && `These files have unresolved conflicts: ${conflicts.join(", ")}`,
  ];
  const failure: Outcome = { tone: "error", text: task.error, action: task.step === "archive" ? "archive" : "retry" };
  return [
    // A workflow's failure is shown with its stages.
    task.status === "failed" && task.step !== "workflow" ? failure : undefined,
    ofPublication(task),
    task.edit && ofEdit(task.edit),
    ...warnings.map((text): Outcome | undefined => (text ? { id: text, tone: "warning", text } : undefined)),
  ].filter((outcome) => outcome !== undefined);
}

const none: string[] = [];

/** How the task's slow work is going, and how it has ended. */
export function Outcomes({ session }: { session: string }) {
  const task = useTask();
  const outcomes = outcomesOf(task);
  // A success is news only to someone who was here when it came. A failure stays until it is dismissed.
  const [past] = useState(() => outcomes.filter(({ tone }) => tone === "success").map(({ id }) => id));
  const [dismissed, setDismissed] = useStored(`dismissed:${task.id}`, none);
  const dismiss = (id: string) => setDismissed([...dismissed.filter((old) => outcomes.some((outcome) => outcome.id === old)), id]);
  return (
    <div className="outcomes">
      <Suspense>{(task.attempts || task.verification) && <AttemptNotes />}</Suspense>
      <Suspense>{(task.upkeep || task.overlaps) && task.status !== "archived" && <UpkeepNotes session={session} />}</Suspense>
      {outcomes
        .filter(({ id }) => !id || !(past.includes(id) || dismissed.includes(id)))
        .map(({ id, tone, text, action }) => (
          <Note key={id ?? text} tone={tone} actions={action && <Action action={action} />} onDismiss={id ? () => dismiss(id) : undefined}>
            {text}
          </Note>
        ))}
    </div>
  );
}

function Action({ action }: { action: NonNullable<Outcome["action"]> }) {
  const { id, pullRequest } = useTask();
  const open = useOpenDialog();
  const path = ofTask(id);
  const actions: Record<Exclude<typeof action, "view">, [label: string, run: () => Promise<unknown>]> = {
    retry: ["Retry", () => api.POST("/v1/tasks/{task}/retry", path)],
    cancel: ["Cancel", () => api.POST("/v1/tasks/{task}/publish/cancel", path)],
    undo: ["Undo", () => api.POST("/v1/tasks/{task}/rewind", { ...path, body: { undo: true } })],
    unarchive: ["Unarchive", () => api.POST("/v1/tasks/{task}/unarchive", path)],
    archive: ["Archive…", async () => open(<ArchiveTask />)],
  };
  const write = useAction((run: () => Promise<unknown>) => run());
  const member = useCan("member");
  const editable = useCanEdit();
  if (action === "view") {
    return (
      <ExternalLink className="button" href={pullRequest?.url}>
        View on GitHub
      </ExternalLink>
    );
  }
  const [label, run] = actions[action];
  return (
    (action === "undo" ? editable : member) && (
      <Button busy={write.isPending} onClick={() => write.mutate(run)}>
        {label}
      </Button>
    )
  );
}
