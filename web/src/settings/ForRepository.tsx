import { getRouteApi } from "@tanstack/react-router";
import { Fragment, type ReactNode } from "react";
import { readStored } from "../lib/stored";
import { useOrganization } from "../shell/organization";
import { SelectField } from "../ui/fields";
import { Note } from "../ui/states";

const route = getRouteApi("/organizations/$organization/settings/$section");

/** Lets the user choose whose settings follow. */
export function ForRepository({ children }: { children(repository: string): ReactNode }) {
  const { repositories } = useOrganization();
  const named = route.useSearch().repository ?? readStored("repository");
  const navigate = route.useNavigate();
  const current = repositories.find(({ id }) => id === named) ?? repositories[0];
  if (!current) return <Note>These settings belong to a repository. Add one first.</Note>;
  return (
    <>
      <SelectField
        label="Repository"
        options={repositories.map(({ id, fullName }) => [id, fullName])}
        value={current.id}
        onChange={(repository) => navigate({ search: { repository }, replace: true })}
      />
      <Fragment key={current.id}>{children(current.id)}</Fragment>
    </>
  );
}
