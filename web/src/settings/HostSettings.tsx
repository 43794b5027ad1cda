import { useMutation } from "@tanstack/react-query";
import { Globe, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, bodyOf, ofRepository } from "../api/client";
import { useCan } from "../api/me";
import { useAction, useRevised } from "../api/queries";
import { useHistoryRevision } from "../shell/useHistoryRevision";
import { Button, IconButton } from "../ui/Button";
import { Form, TextField } from "../ui/fields";
import { Listing } from "../ui/Listing";
import { ErrorNote, Loaded } from "../ui/states";
import { ForRepository } from "./ForRepository";
import { Section } from "./Section";

export function HostSettings() {
  return (
    <Section
      title="Allowed hosts"
      about="All that a repository's sandboxes can reach, beside what its .foundry/config.toml lists. An agent can send these anything."
    >
      <ForRepository>{(repository) => <Hosts repository={repository} />}</ForRepository>
    </Section>
  );
}

const sources = { server: "Every repository", registry: "Package registry" };

function Hosts({ repository }: { repository: string }) {
  const path = ofRepository(repository);
  const list = useRevised(["hosts", repository], useHistoryRevision(), () => bodyOf(api.GET("/v1/repositories/{repository}/hosts", path)));
  const [typed, setTyped] = useState("");
  const allow = useMutation({
    mutationFn: (host: string) => api.POST("/v1/repositories/{repository}/hosts", { ...path, body: { host } }),
    onSuccess: () => setTyped(""),
  });
  const disallow = useAction((host: string) =>
    api.DELETE("/v1/repositories/{repository}/hosts/{host}", { params: { path: { repository, host } } }),
  );
  const admin = useCan("admin", { repository });

  return (
    <>
      {admin && (
        <Form className="card padded stack" onSubmit={() => allow.mutate(typed.trim())}>
          <TextField
            label="Host"
            required
            placeholder="api.example.com"
            hint="HOST for ports 80 and 443, HOST:PORT, or *.DOMAIN."
            value={typed}
            onChange={setTyped}
          />
          <ErrorNote error={allow.error} />
          <div>
            <Button type="submit" look="primary" busy={allow.isPending}>
              Allow host
            </Button>
          </div>
        </Form>
      )}
      <Loaded what="the hosts" source={list}>
        {({ hosts }) => (
          <Listing title="Allowed" items={hosts} textOf={({ host }) => host} none="This repository's sandboxes can reach no host.">
            {({ host, source }) => (
              <li key={`${source} ${host}`}>
                <Globe className="muted" />
                <code className="grow truncate">{host}</code>
                {source !== "repository" && <span className="badge muted">{sources[source]}</span>}
                {source === "repository" && admin && (
                  <IconButton icon={Trash2} label={`Remove ${host}`} onClick={() => disallow.mutate(host)} />
                )}
              </li>
            )}
          </Listing>
        )}
      </Loaded>
    </>
  );
}
