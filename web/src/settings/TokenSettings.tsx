import { useMutation } from "@tanstack/react-query";
import { Copy, Globe, KeyRound, SquareTerminal, Trash2 } from "lucide-react";
import { useState } from "react";
import { allPages, api, bodyOf } from "../api/client";
import { useCan, useMe } from "../api/me";
import { useRevised } from "../api/queries";
import type { Token, TokenInfo } from "../api/schema.gen";
import { useServerRevision } from "../api/server";
import { capitalize } from "../lib/format";
import { useOrganization } from "../shell/organization";
import { useHistoryRevision } from "../shell/useHistoryRevision";
import { Button, IconButton } from "../ui/Button";
import { FormDialog, useOpenDialog } from "../ui/Dialog";
import { Form, SelectField, TextField } from "../ui/fields";
import { Listing } from "../ui/Listing";
import { ErrorNote, Loaded, Note } from "../ui/states";
import { copy } from "../ui/Toasts";
import { Age, AuthorName } from "../ui/text";
import { roles } from "./MemberSettings";
import { Section } from "./Section";

async function readTokens(organization: string): Promise<TokenInfo[]> {
  const pages = await allPages((cursor) => api.GET("/v1/tokens", { params: { query: { organization, cursor, limit: 1000 } } }));
  return pages.flatMap((page) => page.tokens);
}

const dateOf = (time: string) => new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });

const kinds = {
  owner: { icon: KeyRound, unnamed: "The owner's token" },
  api: { icon: KeyRound, unnamed: "Unnamed token" },
  browser: { icon: Globe, unnamed: "Browser" },
  cli: { icon: SquareTerminal, unnamed: "Command line" },
};

const nameOf = ({ name, kind }: TokenInfo) => name || kinds[kind].unnamed;

export function TokenSettings() {
  const { id } = useOrganization();
  const list = useRevised(["tokens", id], [useHistoryRevision(), useServerRevision("access")], () => readTokens(id));
  const admin = useCan("admin");
  const listing = (title: string, tokens: TokenInfo[], none: string) => (
    <Listing title={title} items={tokens} textOf={(token) => `${nameOf(token)} ${token.id}`} none={none}>
      {(token) => <TokenRow key={token.id} token={token} />}
    </Listing>
  );
  return (
    <Section title="Tokens" about="An API token lets a program act for its maker in this organization, with no more rights than they have.">
      {admin ? <NewToken /> : <Note>Creating a token takes the role admin. For your own command line, run `foundry auth login`.</Note>}
      <Loaded what="the tokens" source={list}>
        {(tokens) => {
          const made = tokens.filter(({ kind }) => kind === "api");
          const signIns = tokens.filter(({ kind }) => kind !== "api");
          return (
            <>
              {(admin || made.length > 0) && listing("API tokens", made, "This organization has no API tokens.")}
              {listing("Your sign-ins", signIns, "You have no sign-ins.")}
            </>
          );
        }}
      </Loaded>
    </Section>
  );
}

const lifetimes = ["7", "30", "90", "365"].map((days) => [days, `${days} days`] as const);

function NewToken() {
  const { id: organization } = useOrganization();
  const [name, setName] = useState("");
  const [role, setRole] = useState<Token["role"]>("viewer");
  const [days, setDays] = useState("90");
  const create = useMutation({
    mutationFn: () => bodyOf(api.POST("/v1/tokens", { body: { organization, name, role, seconds: Number(days) * 24 * 60 * 60 } })),
    onSuccess: () => setName(""),
    // The answer has the secret, which goes with the page.
    gcTime: 0,
  });
  const made = create.data;
  if (made)
    return (
      <section className="card padded stack" aria-label="New token">
        <Note tone="warning">{`Copy it now: it is not shown again. It works until ${dateOf(made.expiresAt)}, as \`FOUNDRY_TOKEN\`.`}</Note>
        <div className="command">
          <code className="grow">{made.token}</code>
          <IconButton autoFocus icon={Copy} label="Copy the token" onClick={() => copy(made.token, "the token")} />
        </div>
        <div>
          <Button onClick={() => create.reset()}>Done</Button>
        </div>
      </section>
    );
  return (
    <Form className="card padded stack" onSubmit={() => create.mutate()}>
      <TextField label="Name" maxLength={100} placeholder="What it is for" value={name} onChange={setName} />
      <div className="row">
        <SelectField label="Role" options={roles} value={role} onChange={setRole} />
        <SelectField label="Expires after" options={lifetimes} value={days} onChange={setDays} />
      </div>
      <ErrorNote error={create.error} />
      <div>
        <Button type="submit" look="primary" busy={create.isPending}>
          Create token
        </Button>
      </div>
    </Form>
  );
}

function TokenRow({ token }: { token: TokenInfo }) {
  const { id, kind, role, userId, createdAt, expiresAt } = token;
  const current = useMe().tokenId === id;
  const open = useOpenDialog();
  const [Icon, name, verb] = [kinds[kind].icon, nameOf(token), kind === "api" ? "Revoke" : "Sign out"];
  const end = () =>
    open(
      <FormDialog
        title={`${verb} ${name}?`}
        verb={verb}
        danger
        submit={() => api.DELETE("/v1/tokens/{token}", { params: { path: { token: id } } })}
      >
        <p>
          It stops working at once, and so do the {kind === "api" ? "tokens and sign-ins" : "sign-ins"} that end with it.
          {current && " This is the browser that you are using."}
        </p>
      </FormDialog>,
    );
  return (
    <li>
      <Icon className="muted" />
      <div className="grow token-text">
        <strong className="truncate">
          <bdi>{name}</bdi>
        </strong>
        <span className="muted small">
          {kind === "api" && (
            <>
              <AuthorName by={{ userId, tokenId: id }} /> ·{" "}
            </>
          )}
          until {dateOf(expiresAt)}
          <span className="wide-only"> · {id}</span>
        </span>
      </div>
      {current && <span className="badge muted">This one</span>}
      {kind === "api" && <span className="badge muted">{capitalize(role)}</span>}
      <Age time={createdAt} />
      <IconButton icon={Trash2} label={`${verb} ${name}`} onClick={end} />
    </li>
  );
}
