import { api, ofRepository } from "../api/client";
import { useCan } from "../api/me";
import { useAction } from "../api/queries";
import { useRepositoryProvider, useSandboxProviders } from "../api/sandboxProviders";
import type { SandboxProvider } from "../api/schema.gen";
import { useHistoryRevision } from "../shell/useHistoryRevision";
import { type Options, SelectField } from "../ui/fields";
import { Loaded, Note } from "../ui/states";
import { Prose } from "../ui/text";
import { ForRepository } from "./ForRepository";
import { Section } from "./Section";

export function SandboxSettings() {
  // Choosing a provider for a repository has it checked.
  const list = useSandboxProviders(useHistoryRevision());
  return (
    <Loaded what="the sandbox providers" source={list}>
      {(providers) => (
        <>
          <Section
            title="Sandboxes"
            about="Where a repository's new tasks run, unless they are told otherwise. Tasks that exist stay where they are."
          >
            <ForRepository>{(repository) => <Choice repository={repository} providers={providers} />}</ForRepository>
          </Section>
          <Section title="Providers" about="Whoever runs the server sets them up, in its environment or its config.toml.">
            {providers.map((provider) => (
              <Provider key={provider.id} {...provider} />
            ))}
          </Section>
        </>
      )}
    </Loaded>
  );
}

function Choice({ repository, providers }: { repository: string; providers: SandboxProvider[] }) {
  const choice = useRepositoryProvider(repository, useHistoryRevision());
  const choose = useAction((sandboxProviderId: string) =>
    api.PUT("/v1/repositories/{repository}/sandbox-provider", { ...ofRepository(repository), body: { sandboxProviderId } }),
  );
  const admin = useCan("admin", { repository });
  const usual = `The server's default (${providers.find((provider) => provider.default)?.id})`;
  const options: Options<string> = [["", usual], ...providers.map(({ id }) => [id, id] as const)];
  return (
    <Loaded what="the repository's choice" source={choice}>
      {({ sandboxProviderId }) =>
        admin ? (
          <SelectField label="Sandbox provider" options={options} value={sandboxProviderId} onChange={(id) => choose.mutate(id)} />
        ) : (
          <Note>{`Sandbox provider: ${sandboxProviderId || usual}. An admin can change it.`}</Note>
        )
      }
    </Loaded>
  );
}

function Provider({ id, status, reason, notices, default: isDefault }: SandboxProvider) {
  return (
    <section className="card padded stack" aria-label={id}>
      <div className="row">
        <code className="grow">{id}</code>
        {isDefault && <span className="badge muted">Default</span>}
        <span className={status === "usable" ? "badge green" : "badge muted"}>{status}</span>
      </div>
      {[reason, ...(notices ?? [])].map(
        (text) =>
          text && (
            <p key={text} className="muted small">
              <Prose text={text} />
            </p>
          ),
      )}
    </section>
  );
}
