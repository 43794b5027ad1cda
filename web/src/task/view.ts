import { getRouteApi } from "@tanstack/react-router";
import { useOnePane } from "../lib/environment";
import { writeStored } from "../lib/stored";

const route = getRouteApi("/organizations/$organization/tasks/$task");

/** What the middle shows: a session, a diff and perhaps a path in it, or a file. */
type Shown = { session: string } | { diff: string; path?: string } | { file: string };

/** The panes beside the middle, or where there is room for one only, in place of it. */
export type Pane = "changes" | "files" | "ask" | "terminal";

/** What is open in a task. All of it is in the URL. */
export function useView() {
  const search = route.useSearch();
  const navigate = route.useNavigate();
  const onePane = useOnePane();
  return {
    ...search,
    show: (shown: Shown) =>
      navigate({
        search: ({ session, pane }) => ({ session, pane: onePane ? undefined : pane, ...shown }),
        replace: "diff" in shown && shown.diff === search.diff,
      }),
    showPane(pane: Pane | undefined) {
      if (!onePane) writeStored("side-open", true);
      return navigate({ search: (before) => ({ ...before, pane }), replace: !onePane });
    },
  };
}
