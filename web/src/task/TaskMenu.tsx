import {
  Archive,
  CircleCheck,
  Copy,
  Download,
  Ellipsis,
  GitFork,
  GitMerge,
  GitPullRequestDraft,
  Moon,
  Pencil,
  ScrollText,
  Trash2,
  Undo2,
  Upload,
  Workflow,
} from "lucide-react";
import { api, ofTask } from "../api/client";
import { downloadUrl } from "../api/downloads";
import { useCan } from "../api/me";
import { useAction } from "../api/queries";
import { IconButton } from "../ui/Button";
import { Dialog, useOpenDialog } from "../ui/Dialog";
import { Menu, MenuItem, MenuLink, MenuSeparator } from "../ui/Menu";
import { copy, toast } from "../ui/Toasts";
import { useCheckpoints } from "./checkpoints";
import { useCanChange, useCanEdit, useTask } from "./context";
import { SetupLog } from "./Provisioning";
import { ArchiveTask, DeleteTask, Push, RenameBranch, TaskAutomation } from "./taskDialogs";
import { ForkDialog } from "./turnDialogs";

export function TaskMenu() {
  const task = useTask();
  const path = ofTask(task.id);
  const open = useOpenDialog();
  const update = useAction(() => api.POST("/v1/tasks/{task}/update", path));
  const draft = useAction(() => api.POST("/v1/tasks/{task}/publish", { ...path, body: { draft: true } }));
  const verify = useAction(() => api.POST("/v1/tasks/{task}/verify", path));
  const undo = useAction(() => api.POST("/v1/tasks/{task}/rewind", { ...path, body: { undo: true } }));
  const suspend = useAction(
    () => api.POST("/v1/tasks/{task}/suspend", path),
    () => toast.success("The sandbox is being suspended. It wakes when it is needed."),
  );
  const member = useCan("member");
  const live = useCanChange();
  const editable = useCanEdit();
  const setupLog = (
    <Dialog title="Setup log" wide>
      <SetupLog whenEmpty={<p className="muted">There is none: this task has run no setup script of its own.</p>} />
    </Dialog>
  );

  return (
    <Menu trigger={<IconButton icon={Ellipsis} label="Task actions" />}>
      <MenuItem icon={Copy} onSelect={() => copy(task.branch, "the branch's name")}>
        Copy the branch's name
      </MenuItem>
      <MenuLink>
        <a href={downloadUrl(task.id, "patch")} download={`${task.id}.patch`}>
          <Download /> Download the patch
        </a>
      </MenuLink>
      <MenuItem icon={ScrollText} onSelect={() => open(setupLog)}>
        Setup log
      </MenuItem>
      <MenuItem icon={Workflow} onSelect={() => open(<TaskAutomation />)}>
        Automation…
      </MenuItem>
      {member && (
        <>
          <MenuSeparator />
          <MenuItem icon={GitFork} onSelect={() => open(<ForkDialog task={task} />)}>
            Fork…
          </MenuItem>
        </>
      )}
      {editable && (
        <>
          {task.pullRequest?.state !== "open" && (
            <MenuItem icon={GitPullRequestDraft} disabled={task.changes.changedFiles === 0} onSelect={draft.mutate}>
              Publish as a draft
            </MenuItem>
          )}
          {task.verifiable && (
            <MenuItem icon={CircleCheck} onSelect={verify.mutate}>
              Run the verify command
            </MenuItem>
          )}
          <MenuItem icon={Upload} onSelect={() => open(<Push />)}>
            Push with no pull request…
          </MenuItem>
          <MenuItem icon={GitMerge} onSelect={update.mutate}>
            <span className="truncate">Merge the latest {task.baseBranch}</span>
          </MenuItem>
          <MenuItem icon={Pencil} onSelect={() => open(<RenameBranch />)}>
            Rename the branch…
          </MenuItem>
          <UndoRewind onSelect={undo.mutate} />
        </>
      )}
      {live && (
        <>
          <MenuSeparator />
          <MenuItem icon={Moon} disabled={!editable || task.sandboxStatus !== "running"} onSelect={suspend.mutate}>
            Suspend the sandbox
          </MenuItem>
          <MenuItem icon={Archive} onSelect={() => open(<ArchiveTask />)}>
            Archive…
          </MenuItem>
        </>
      )}
      {member && (
        <MenuItem icon={Trash2} danger onSelect={() => open(<DeleteTask />)}>
          Delete…
        </MenuItem>
      )}
    </Menu>
  );
}

/** While it is not known that there was no rewind, the server has the say. */
function UndoRewind({ onSelect }: { onSelect(): void }) {
  const page = useCheckpoints();
  const none = page && !page.next && !page.checkpoints.some(({ reason }) => reason === "before-rewind");
  return (
    <MenuItem icon={Undo2} disabled={none} onSelect={onSelect}>
      Undo the last rewind
    </MenuItem>
  );
}
