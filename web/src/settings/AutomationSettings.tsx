import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, bodyOf, ofRepository } from "../api/client";
import { useCan } from "../api/me";
import { useRevised } from "../api/queries";
import type { UpdateAutomationRequest } from "../api/schema.gen";
import { useHistoryRevision } from "../shell/useHistoryRevision";
import { Button } from "../ui/Button";
import { Form, TextField } from "../ui/fields";
import { ErrorNote, Loaded, Note } from "../ui/states";
import { Prose } from "../ui/text";
import { Switches } from "../upkeep/Switches";
import { ForRepository } from "./ForRepository";
import { Section } from "./Section";

export function AutomationSettings() {
  return (
    <Section
      title="Automation"
      about="What Foundry does by itself for a repository's tasks, also for those that exist. A task can overrule each switch. The work counts against budgets."
    >
      <ForRepository>{(repository) => <RepositoryAutomation repository={repository} />}</ForRepository>
    </Section>
  );
}

function RepositoryAutomation({ repository }: { repository: string }) {
  const route = "/v1/repositories/{repository}/automation";
  const source = useRevised(["automation", repository], useHistoryRevision(), () => bodyOf(api.GET(route, ofRepository(repository))));
  const update = (body: UpdateAutomationRequest) => api.PATCH(route, { ...ofRepository(repository), body });
  const admin = useCan("admin", { repository });
  return (
    <Loaded what="the switches" source={source}>
      {(automation) => (
        <>
          {automation.warning && <Note tone="warning">{automation.warning}</Note>}
          {!admin && <Note>An admin can change these.</Note>}
          <Switches automation={automation} level="repository" readOnly={!admin} update={update} />
          <div className="card padded stack">
            <p>
              <Prose
                text={`Whoever can write to the repository starts a task with \`@${automation.handle}\` in an issue or a pull request, or continues the task that has that pull request. The handle is the whole server's: \`FOUNDRY_GITHUB_HANDLE\` sets it.`}
              />
            </p>
            <Label key={automation.label} saved={automation.label ?? ""} readOnly={!admin} save={(label) => update({ label })} />
          </div>
        </>
      )}
    </Loaded>
  );
}

function Label({ saved, readOnly, save }: { saved: string; readOnly: boolean; save(label: string): Promise<unknown> }) {
  const [typed, setTyped] = useState(saved);
  const write = useMutation({ mutationFn: save });
  return (
    <Form onSubmit={() => write.mutate(typed)}>
      <TextField
        label="Label"
        hint="Adding this label on GitHub does the same as a mention. Leave it empty for none."
        placeholder="None"
        disabled={readOnly}
        value={typed}
        onChange={setTyped}
      />
      <ErrorNote error={write.error} />
      {!readOnly && (
        <div>
          <Button type="submit" disabled={typed.trim() === saved} busy={write.isPending}>
            Save the label
          </Button>
        </div>
      )}
    </Form>
  );
}
