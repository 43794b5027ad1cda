import { useRepositoryProvider, useSandboxProviders } from "../api/sandboxProviders";
import type { SandboxProvider } from "../api/schema.gen";
import { useHistoryRevision } from "../shell/useHistoryRevision";
import { type Options, SelectField } from "../ui/fields";

interface Props {
  repository: string;
  /** Empty means the repository's, or else the server's. */
  value: string;
  onChange(value: string): void;
}

/** Chooses where a task's sandbox runs, on a server that has a choice. */
export function SandboxProviderField(props: Props) {
  const providers = useSandboxProviders().data ?? [];
  const offered = providers.filter((provider) => provider.default || provider.status === "usable");
  return offered.length > 1 && <Choice {...props} offered={offered} />;
}

function Choice({ repository, offered, ...field }: Props & { offered: SandboxProvider[] }) {
  const chosen = useRepositoryProvider(repository, useHistoryRevision()).data;
  const usual = chosen && (chosen.sandboxProviderId || offered.find((provider) => provider.default)?.id);
  const options: Options<string> = [["", usual ? `Default (${usual})` : "Default"], ...offered.map(({ id }) => [id, id] as const)];
  return <SelectField label="Sandbox" options={options} {...field} />;
}
