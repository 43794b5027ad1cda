import { api, bodyOf } from "../api/client";
import { useCan, useMe } from "../api/me";
import { useAction, useRevised } from "../api/queries";
import type { Member } from "../api/schema.gen";
import { useServerRevision } from "../api/server";
import { capitalize } from "../lib/format";
import { useOrganization } from "../shell/organization";
import { FormDialog, useOpenDialog } from "../ui/Dialog";
import { type Options, Select } from "../ui/fields";
import { Listing } from "../ui/Listing";
import { Loaded, Note } from "../ui/states";
import { Section } from "./Section";

export const roles: Options<Member["role"]> = [
  ["viewer", "Viewer"],
  ["member", "Member"],
  ["admin", "Admin"],
];

export function MemberSettings() {
  const { id: organization } = useOrganization();
  const list = useRevised(["members", organization], useServerRevision("access"), () =>
    bodyOf(api.GET("/v1/organizations/{organization}/members", { params: { path: { organization } } })),
  );
  const save = ({ userId: member, role }: Member) =>
    api.PUT("/v1/organizations/{organization}/members/{member}/role", { params: { path: { organization, member } }, body: { role } });
  const setRole = useAction(save);
  const admin = useCan("admin");
  const me = useMe();
  const open = useOpenDialog();
  const stepDown = (member: Member) =>
    open(
      <FormDialog title="Give up the role admin?" verb={`Become a ${member.role}`} danger submit={() => save(member)}>
        <p>Only another admin, or the server's owner, can give it back.</p>
      </FormDialog>,
    );
  return (
    <Section
      title="Members"
      about="People join and leave on GitHub. A viewer reads, a member works on tasks, and an admin also has the settings. In each repository, GitHub's permission limits the role: read to see, write to act."
    >
      <Loaded what="the members" source={list}>
        {({ members, problem }) => (
          <>
            {problem && <Note tone="warning">{problem}</Note>}
            <Listing title="People" items={members} textOf={({ login }) => login} none="Nobody can sign in with GitHub yet.">
              {(member) => (
                <li key={member.userId}>
                  <strong className="truncate">{member.login}</strong>
                  {member.userId === me.userId && <span className="badge muted">You</span>}
                  {member.githubOwner && <span className="badge muted wide-only">Owner on GitHub</span>}
                  <span className="grow truncate muted small">{!member.signedIn && "Has not signed in"}</span>
                  {admin ? (
                    <Select
                      quiet
                      aria-label={`Role of ${member.login}`}
                      options={roles}
                      value={member.role}
                      onChange={(role) => (member.userId === me.userId ? stepDown : setRole.mutate)({ ...member, role })}
                    />
                  ) : (
                    <span className="badge muted">{capitalize(member.role)}</span>
                  )}
                </li>
              )}
            </Listing>
          </>
        )}
      </Loaded>
    </Section>
  );
}
