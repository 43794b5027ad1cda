import { ChevronDown, ChevronRight, File, FolderOpen, Link2, Package } from "lucide-react";
import { useMemo, useState } from "react";
import { allPages, api } from "../api/client";
import { useRevised } from "../api/queries";
import type { FileEntry } from "../api/schema.gen";
import { splitPath } from "../lib/format";
import { useToggles } from "../lib/toggles";
import { useTaskState } from "../task/context";
import { useView } from "../task/view";
import { Input } from "../ui/fields";
import { Empty, Loaded } from "../ui/states";
import { VirtualList } from "../ui/VirtualList";
import { type TreeRow, treeOf, treeRows } from "./tree";
import { WithCheckout } from "./WithCheckout";

const keyOf = (row: TreeRow) => row.path;
const estimate = () => 30;
const icons = { file: File, executable: File, symlink: Link2, submodule: Package } satisfies Partial<Record<FileEntry["kind"], unknown>>;

export default function FilesPane() {
  return (
    <WithCheckout>
      <Files />
    </WithCheckout>
  );
}

function Files() {
  const { task, diffRevision } = useTaskState();
  const files = useRevised(["files", task.id], diffRevision, async (signal) => {
    const pages = await allPages((cursor) =>
      api.GET("/v1/tasks/{task}/files", { params: { path: { task: task.id }, query: { recursive: true, cursor, limit: 10_000 } }, signal }),
    );
    return pages.flatMap((page) => page.entries);
  });
  return (
    <Loaded what="the files" source={files}>
      {(entries) => <Tree entries={entries} />}
    </Loaded>
  );
}

function Tree({ entries }: { entries: FileEntry[] }) {
  const { file, show } = useView();
  const [filter, setFilter] = useState("");
  const [open, toggle] = useToggles();
  const tree = useMemo(() => treeOf(entries), [entries]);
  const rows = useMemo(() => {
    if (!filter) return treeRows(tree, open);
    return entries.filter(({ path }) => path.toLowerCase().includes(filter.toLowerCase())).map((entry) => ({ ...entry, depth: 0 }));
  }, [tree, open, entries, filter]);

  if (entries.length === 0) return <Empty icon={FolderOpen} title="The checkout has no files" />;
  return (
    <>
      <div className="pane-tools filter">
        <Input type="search" aria-label="Find a file" placeholder="Find a file" value={filter} onChange={setFilter} />
      </div>
      {rows.length === 0 && <p className="placeholder muted">No file matches.</p>}
      <VirtualList label="Files" className="file-list" items={rows} keyOf={keyOf} estimate={estimate}>
        {({ path, kind, depth }) => {
          const isFolder = kind === "directory";
          const Icon = isFolder ? (open.has(path) ? ChevronDown : ChevronRight) : icons[kind];
          const { folder, name } = splitPath(path);
          return (
            <button
              type="button"
              className="side-row"
              style={{ paddingLeft: 8 + 14 * depth }}
              title={path}
              disabled={kind === "submodule"}
              aria-expanded={isFolder ? open.has(path) : undefined}
              aria-current={path === file || undefined}
              onClick={() => (isFolder ? toggle(path) : show({ file: path }))}
            >
              <Icon className="muted" />
              <span className="file-name">
                <bdi className="truncate">{name}</bdi>
                {filter && <bdi className="truncate muted small">{folder}</bdi>}
              </span>
            </button>
          );
        }}
      </VirtualList>
    </>
  );
}
