import { useNavigate } from "@tanstack/react-router";
import { Suspense, useState } from "react";
import { api, ofTask } from "../api/client";
import { toOrganization } from "../shell/links";
import { Dialog, FormDialog } from "../ui/Dialog";
import { Checkbox, Field, TextArea, TextField } from "../ui/fields";
import { lazyPart } from "../ui/lazyPart";
import { Loading } from "../ui/states";
import { useTask } from "./context";

const TaskSwitches = lazyPart(() => import("../upkeep/TaskSwitches"));

export function TaskAutomation() {
  return (
    <Dialog title="Automation" wide>
      <Suspense fallback={<Loading what="the switches" />}>
        <TaskSwitches />
      </Suspense>
    </Dialog>
  );
}

export function Push() {
  const { id, branch } = useTask();
  const [message, setMessage] = useState("");
  return (
    <FormDialog
      title={`Push to ${branch}`}
      verb="Push"
      submit={() => api.POST("/v1/tasks/{task}/push", { ...ofTask(id), body: { message } })}
    >
      <Field label="Commit message" hint="For what is not committed yet. If you leave it empty, the model writes one.">
        {(control) => <TextArea {...control} value={message} onChange={setMessage} />}
      </Field>
    </FormDialog>
  );
}

export function RenameBranch() {
  const task = useTask();
  const [branch, setBranch] = useState(task.branch);
  return (
    <FormDialog
      title="Rename the branch"
      verb="Rename"
      submit={() => api.POST("/v1/tasks/{task}/rename", { ...ofTask(task.id), body: { branch } })}
    >
      <TextField
        label="Branch"
        hint="Only a branch that has not been pushed can be renamed."
        required
        value={branch}
        onChange={setBranch}
      />
    </FormDialog>
  );
}

export function ArchiveTask() {
  const { id, status, step, checkpoints } = useTask();
  const [discard, setDiscard] = useState(false);
  const atRisk = Boolean(checkpoints.error) || (status === "failed" && step === "archive");
  return (
    <FormDialog
      title="Archive this task?"
      verb="Archive"
      danger={discard}
      submit={() => api.POST("/v1/tasks/{task}/archive", { ...ofTask(id), body: { discard } })}
    >
      <p>Its agents stop, its work is saved, and its sandbox is destroyed. Nothing on GitHub changes, and you can bring it back.</p>
      {atRisk && (
        <Checkbox checked={discard} onChange={setDiscard}>
          Discard what cannot be saved
        </Checkbox>
      )}
    </FormDialog>
  );
}

export function DeleteTask() {
  const { id, organizationId } = useTask();
  const navigate = useNavigate();
  async function remove() {
    await api.DELETE("/v1/tasks/{task}", ofTask(id));
    await navigate(toOrganization(organizationId));
  }
  return (
    <FormDialog title="Delete this task for good?" verb="Delete" danger submit={remove}>
      <p>Its sandbox, transcripts, diff and checkpoints are removed, with any work that is not published. This cannot be undone.</p>
    </FormDialog>
  );
}
