import { FilePen, FilePlus, FileText, FolderSearch, type LucideIcon, Plug, Search, Terminal, Users, Wrench } from "lucide-react";
import { capitalize, plural } from "../lib/format";

/** A field of a call's input. A model may have written anything there. */
function fieldOf(input: unknown, name: string): unknown {
  return typeof input === "object" && input !== null ? (input as Record<string, unknown>)[name] : undefined;
}

export function textOf(input: unknown, name: string): string {
  const value = fieldOf(input, name);
  return typeof value === "string" ? value : "";
}

interface CallLine {
  icon: LucideIcon;
  verb: string;
  subject: string;
}

const patchedFiles = (patch: string) => [...patch.matchAll(/^\*\*\* (?:Add|Update|Delete) File: (.+)$/gm)].map(([, path]) => path);

export function describeCall(name: string, input: unknown): CallLine {
  const path = textOf(input, "path");
  switch (name) {
    case "shell":
      return { icon: Terminal, verb: "Run", subject: textOf(input, "command") };
    case "read_file":
      return { icon: FileText, verb: "Read", subject: path };
    case "write_file":
      return { icon: FilePlus, verb: "Write", subject: path };
    case "edit_file":
      return { icon: FilePen, verb: "Edit", subject: path };
    case "apply_patch":
      return { icon: FilePen, verb: "Edit", subject: patchedFiles(textOf(input, "patch")).join(", ") };
    case "grep":
      return { icon: Search, verb: "Search", subject: textOf(input, "pattern") };
    case "glob":
      return { icon: FolderSearch, verb: "Find", subject: textOf(input, "pattern") };
    case "delegate": {
      const jobs = fieldOf(input, "jobs");
      return { icon: Users, verb: "Delegate", subject: Array.isArray(jobs) ? plural(jobs.length, "job") : "" };
    }
  }
  const [prefix, server, ...tool] = name.split("__");
  if (prefix === "mcp" && server) return { icon: Plug, verb: server, subject: tool.join("__") };
  return { icon: Wrench, verb: capitalize(name.replaceAll("_", " ")), subject: path };
}

/** A call's whole input, for someone to read or to approve. */
export function inputText(name: string, input: unknown): string {
  const main = { shell: "command", apply_patch: "patch" }[name];
  return (main && textOf(input, main)) || (typeof input === "string" ? input : JSON.stringify(input, null, 2));
}
