import { Link } from "@tanstack/react-router";
import { api, ofTask } from "../api/client";
import { useAction } from "../api/queries";
import type { Overlap, Upkeep } from "../api/schema.gen";
import { focusMessageBox } from "../compose/MessageBox";
import { useStored } from "../lib/stored";
import { toTask } from "../shell/links";
import { useCanChange, useCanEdit, useTask } from "../task/context";
import { TaskAutomation } from "../task/taskDialogs";
import { useView } from "../task/view";
import { Button } from "../ui/Button";
import { useOpenDialog } from "../ui/Dialog";
import { Note } from "../ui/states";
import { CauseLink, Prose } from "../ui/text";
import { hasNewOverlap, sharedFiles } from "./words";

/** What Foundry is doing by itself for the task, why that has stopped, and which tasks are in its way. */
export default function UpkeepNotes({ session }: { session: string }) {
  const { upkeep, overlaps } = useTask();
  return (
    <>
      {upkeep?.needs ? <NeedsYou {...upkeep} needs={upkeep.needs} session={session} /> : upkeep?.active && <UnderWay {...upkeep} />}
      {overlaps && <Overlaps overlaps={overlaps} />}
    </>
  );
}

function UnderWay({ cause, checkAttempts }: Upkeep) {
  // The work is still under way while its agent waits for an answer.
  const { status } = useTask();
  return (
    <Note tone={status === "waiting" || status === "failed" ? "info" : "busy"}>
      <strong>Under way:</strong> {cause && <CauseLink cause={cause} />}
      {cause?.kind === "checks" && checkAttempts > 0 && <span className="muted"> · attempt {checkAttempts}</span>}
    </Note>
  );
}

function NeedsYou({ cause, needs, session }: Upkeep & { needs: string; session: string }) {
  const { id, changes, publication } = useTask();
  const { show } = useView();
  const open = useOpenDialog();
  const publish = useAction(() => api.POST("/v1/tasks/{task}/publish", ofTask(id)));
  const editable = useCanEdit();
  const actions = useCanChange() && (
    <>
      {editable && changes.git.unpublished && (
        <Button look="primary" busy={publish.isPending || publication?.status === "running"} onClick={() => publish.mutate()}>
          Publish
        </Button>
      )}
      <Button onClick={() => show({ session }).then(() => focusMessageBox("Message"))}>Write to the agent</Button>
      <Button onClick={() => open(<TaskAutomation />)}>Automation…</Button>
    </>
  );
  return (
    <Note tone="warning" actions={actions}>
      <strong>Needs you:</strong> <Prose text={needs} />
      {cause && (
        <p className="muted small">
          <CauseLink cause={cause} />
        </p>
      )}
    </Note>
  );
}

const none: string[] = [];

function Overlaps({ overlaps }: { overlaps: Overlap[] }) {
  const { id, organizationId } = useTask();
  const [dismissed, setDismissed] = useStored(`overlaps:${id}`, none);
  if (!hasNewOverlap(overlaps, dismissed)) return null;
  return (
    <Note tone="warning" onDismiss={() => setDismissed(overlaps.map(({ taskId }) => taskId))}>
      <ul aria-label="Tasks that change the same files">
        {overlaps.map((overlap) => (
          <li key={overlap.taskId}>
            The task{" "}
            <Link className="link" {...toTask({ organizationId, id: overlap.taskId })}>
              <bdi>{overlap.title}</bdi>
            </Link>{" "}
            also changes <bdi title={overlap.files.join("\n")}>{sharedFiles(overlap)}</bdi>
          </li>
        ))}
      </ul>
    </Note>
  );
}
