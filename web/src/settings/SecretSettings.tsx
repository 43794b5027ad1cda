import { useMutation } from "@tanstack/react-query";
import { KeyRound, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, bodyOf, ofRepository } from "../api/client";
import { useCan } from "../api/me";
import { useRevised } from "../api/queries";
import { useHistoryRevision } from "../shell/useHistoryRevision";
import { Button, IconButton } from "../ui/Button";
import { FormDialog, useOpenDialog } from "../ui/Dialog";
import { Checkbox, Field, Form, TextArea, TextField } from "../ui/fields";
import { Listing } from "../ui/Listing";
import { ErrorNote, Loaded, Note } from "../ui/states";
import { Age } from "../ui/text";
import { ForRepository } from "./ForRepository";
import { Section } from "./Section";

export function SecretSettings() {
  return (
    <Section
      title="Secrets"
      about="Environment variables for a repository's sandboxes. The agent can read them; they are masked in output, and never shown again."
    >
      {useCan("admin") ? (
        <ForRepository>{(repository) => <Secrets repository={repository} />}</ForRepository>
      ) : (
        <Note>Secrets take the role admin.</Note>
      )}
    </Section>
  );
}

const blank = { name: "", value: "", setupOnly: false };

function Secrets({ repository }: { repository: string }) {
  const list = useRevised(["secrets", repository], useHistoryRevision(), () =>
    bodyOf(api.GET("/v1/repositories/{repository}/secrets", ofRepository(repository))),
  );
  const [secret, setSecret] = useState(blank);
  const pathOf = (name: string) => ({ params: { path: { repository, name } } });
  const save = useMutation({
    mutationFn: ({ name, ...body }: typeof blank) =>
      api.PUT("/v1/repositories/{repository}/secrets/{name}", { ...pathOf(name.trim()), body }),
    onSuccess: () => setSecret(blank),
  });
  const open = useOpenDialog();
  const remove = (name: string) =>
    open(
      <FormDialog
        title={`Remove ${name}?`}
        verb="Remove"
        danger
        submit={() => api.DELETE("/v1/repositories/{repository}/secrets/{name}", pathOf(name))}
      >
        <p>Its value cannot be brought back. Commands that start from now on will not have it.</p>
      </FormDialog>,
    );
  const replacing = list.data?.secrets.some(({ name }) => name === secret.name.trim());

  return (
    <>
      <Form className="card padded stack" onSubmit={() => save.mutate(secret)}>
        <TextField label="Name" required placeholder="NPM_TOKEN" value={secret.name} onChange={(name) => setSecret({ ...secret, name })} />
        <Field label="Value">
          {(control) => (
            <TextArea
              {...control}
              required
              rows={2}
              spellCheck={false}
              autoComplete="off"
              value={secret.value}
              onChange={(value) => setSecret({ ...secret, value })}
            />
          )}
        </Field>
        <Checkbox checked={secret.setupOnly} onChange={(setupOnly) => setSecret({ ...secret, setupOnly })}>
          Give it only to the setup script
        </Checkbox>
        <ErrorNote error={save.error} />
        <div>
          <Button type="submit" look="primary" busy={save.isPending}>
            {replacing ? "Replace secret" : "Add secret"}
          </Button>
        </div>
      </Form>
      <Loaded what="the secrets" source={list}>
        {({ secrets }) => (
          <Listing title="Stored" items={secrets} textOf={({ name }) => name} none="This repository has no secrets.">
            {({ name, setupOnly, updatedAt }) => (
              <li key={name}>
                <KeyRound className="muted" />
                <code className="truncate">{name}</code>
                {setupOnly && <span className="badge muted">Setup only</span>}
                <span className="grow" />
                <Age time={updatedAt} />
                <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => remove(name)} />
              </li>
            )}
          </Listing>
        )}
      </Loaded>
    </>
  );
}
