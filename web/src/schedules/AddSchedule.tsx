import { useId, useState } from "react";
import { ownAgent } from "../api/agents";
import { api, ofRepository } from "../api/client";
import { AgentFields, type Permissions, PermissionsField } from "../compose/agentFields";
import { FormDialog } from "../ui/Dialog";
import { Field, TextArea, TextField } from "../ui/fields";
import { WorkflowField } from "../workflow/WorkflowField";

export function AddSchedule({ repository }: { repository: string }) {
  const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const [text, setText] = useState({ prompt: "", workflow: "", cron: "0 9 * * 1-5", timeZone, name: "", baseBranch: "" });
  const field = (name: keyof typeof text) => ({ value: text[name], onChange: (value: string) => setText({ ...text, [name]: value }) });
  const [choice, setChoice] = useState({ agent: ownAgent, model: "" });
  const [permissions, setPermissions] = useState<Permissions>("full");
  const zones = useId();
  const body = { ...text, baseBranch: text.baseBranch.trim(), ...choice, permissions };
  return (
    <FormDialog
      title="Add a schedule"
      verb="Add"
      wide
      disabled={!text.prompt.trim() && !text.workflow}
      submit={() => api.POST("/v1/repositories/{repository}/schedules", { ...ofRepository(repository), body })}
    >
      <Field
        label="Prompt"
        hint="Each task is yours, and counts against your budget. With a workflow, the prompt can be left out. Only a workflow with a publish stage opens a pull request."
      >
        {(control) => <TextArea {...control} {...field("prompt")} />}
      </Field>
      <div className="fields">
        <TextField
          label="Cron expression"
          required
          hint="Minute, hour, day, month and weekday; or a word such as @daily."
          {...field("cron")}
        />
        <TextField label="Time zone" required list={zones} {...field("timeZone")} />
        <TextField label="Name" placeholder="Automatic" maxLength={100} {...field("name")} />
        <TextField label="Base" placeholder="The default branch" {...field("baseBranch")} />
        <PermissionsField value={permissions} onChange={setPermissions} />
        <AgentFields {...choice} onChange={setChoice} />
      </div>
      <WorkflowField repository={repository} base={body.baseBranch} {...field("workflow")} />
      <datalist id={zones}>
        {Intl.supportedValuesOf("timeZone").map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
    </FormDialog>
  );
}
