import { useEffect, useEffectEvent } from "react";

export const modifier = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";

function nameOf(event: KeyboardEvent): string | undefined {
  if (event.defaultPrevented || event.altKey || event.isComposing) return undefined;
  const modified = event.ctrlKey || event.metaKey;
  const [target] = event.composedPath();
  const taken = modified ? "[role=dialog]:has(form)" : "input, textarea, select, [role=dialog], [role=alertdialog], [role=menu]";
  if (target instanceof Element && target.closest(taken)) return undefined;
  return modified ? `mod+${event.key}` : event.key;
}

/**
 * Binds keys such as `j` or `mod+k`. A plain key does nothing while someone types, or in a dialog.
 * No key does anything in a dialog with a form, which another dialog would replace.
 */
export function useShortcuts(bindings: Record<string, (() => void) | undefined>) {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const run = bindings[nameOf(event) ?? ""];
    if (run) {
      event.preventDefault();
      run();
    }
  });
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
