import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, bodyOf } from "../api/client";
import { useMe } from "../api/me";
import type { Setting, Settings } from "../api/schema.gen";
import { useSettings } from "../api/server";
import { Button } from "../ui/Button";
import { Form, TextField } from "../ui/fields";
import { ErrorNote, Loaded, Note } from "../ui/states";
import { toast } from "../ui/Toasts";
import { ExternalLink } from "../ui/text";

export interface SettingField {
  key: string;
  label: string;
  placeholder?: string;
  hint?: ReactNode;
}

/** Shows what needs the server's settings to its owner, and tells anybody else why not. */
export function OwnerOnly({ children }: { children(settings: Settings): ReactNode }) {
  const settings = useSettings();
  if (!useMe().owner) return <Note>These settings are the whole server's, so only its owner can see and change them.</Note>;
  return (
    <Loaded what="the settings" source={settings}>
      {children}
    </Loaded>
  );
}

function fixedBy({ source, variable }: Setting): string | undefined {
  if (source === "environment") return `Set by ${variable} on the server, which takes precedence.`;
  if (source === "file" || source === "flag")
    return `Set by ${source === "file" ? "config.toml" : "a flag"} on the server, which takes precedence.`;
  return undefined;
}

/** Some of the server's settings. The server tries them before it saves them, and they take effect at once. */
export function SettingsForm({ settings, fields, verb = "Check and save" }: { settings: Settings; fields: SettingField[]; verb?: string }) {
  const [typed, setTyped] = useState<Record<string, string>>({});
  const save = useMutation({
    mutationFn: (values: Record<string, string>) => bodyOf(api.PATCH("/v1/settings", { body: { values } })),
    onSuccess({ checked }) {
      setTyped({});
      toast.success(["Saved.", ...checked].join(" "));
    },
  });
  const known = fields.flatMap((field) => settings.settings.filter(({ key }) => key === field.key).map((setting) => ({ field, setting })));
  // A secret is never shown, so an empty field leaves it as it is.
  const changed = known.filter(({ setting }) => (typed[setting.key] ?? setting.value ?? "") !== (setting.value ?? ""));
  const values = Object.fromEntries(changed.map(({ setting: { key } }) => [key, typed[key] ?? ""]));
  const removable = known.filter(({ setting }) => setting.secret && setting.source === "saved");

  return (
    <Form onSubmit={() => save.mutate(values)}>
      {known.map(({ field, setting }) => (
        <TextField
          key={field.key}
          label={field.label}
          type={setting.secret ? "password" : "text"}
          autoComplete={setting.secret ? "new-password" : "off"}
          disabled={fixedBy(setting) !== undefined}
          hint={fixedBy(setting) ?? field.hint}
          placeholder={setting.secret && setting.source ? "••••••••••••" : field.placeholder}
          value={typed[field.key] ?? setting.value ?? ""}
          onChange={(value) => setTyped({ ...typed, [field.key]: value })}
        />
      ))}
      <ErrorNote error={save.error} />
      {known.some(({ setting }) => !fixedBy(setting)) && (
        <div className="row wrap">
          <Button type="submit" look="primary" disabled={changed.length === 0} busy={save.isPending}>
            {verb}
          </Button>
          {removable.map(({ field }) => (
            <Button key={field.key} look="ghost" aria-label={`Remove: ${field.label}`} onClick={() => save.mutate({ [field.key]: "" })}>
              Remove
            </Button>
          ))}
        </div>
      )}
    </Form>
  );
}

export function tokenField({ githubUrl }: Settings): SettingField {
  const create = (
    <ExternalLink className="link" href={`${githubUrl}/settings/tokens/new?scopes=repo,workflow&description=Foundry`}>
      Create one
    </ExternalLink>
  );
  return {
    key: "github.token",
    label: "Personal access token",
    hint: (
      <>
        It must write contents, pull requests and issues, and read checks, commit statuses, actions and members; a classic token needs the
        scope repo. To change .github/workflows it needs workflows too. It is stored encrypted, and never enters a sandbox. {create}
      </>
    ),
  };
}

export const providerFields = {
  anthropic: [
    { key: "anthropic.apiKey", label: "Anthropic API key", placeholder: "sk-ant-…" },
    { key: "anthropic.baseUrl", label: "Anthropic address (optional)", placeholder: "https://api.anthropic.com" },
  ],
  openai: [
    { key: "openai.apiKey", label: "OpenAI API key", placeholder: "sk-…" },
    { key: "openai.baseUrl", label: "OpenAI address (optional)", placeholder: "https://api.openai.com/v1" },
  ],
} satisfies Record<string, SettingField[]>;
