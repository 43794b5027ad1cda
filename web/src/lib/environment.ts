import { useSyncExternalStore } from "react";
import { useStored } from "./stored";

/** The arguments of `useSyncExternalStore` for something that an event tells of. */
function watched(target: EventTarget, type: string, read: () => boolean) {
  const subscribe = (listener: () => void) => {
    target.addEventListener(type, listener);
    return () => target.removeEventListener(type, listener);
  };
  return [subscribe, read] as const;
}

function media(query: string) {
  const list = matchMedia(query);
  return watched(list, "change", () => list.matches);
}

// The first width is that of the style sheets.
const phone = media("(max-width: 759px)");
const onePane = media("(max-width: 1099px)");
const touch = media("(pointer: coarse)");
const systemDark = media("(prefers-color-scheme: dark)");
const visible = watched(document, "visibilitychange", () => !document.hidden);

export const usePhone = () => useSyncExternalStore(...phone);
export const useOnePane = () => useSyncExternalStore(...onePane);
export const useTouch = () => useSyncExternalStore(...touch);
export const [, isTouch] = touch;
export const usePageVisible = () => useSyncExternalStore(...visible);

type ThemeChoice = "system" | "light" | "dark";

export const useThemeChoice = () => useStored<ThemeChoice>("theme", "system");

export function useTheme(): "light" | "dark" {
  const [choice] = useThemeChoice();
  const system = useSyncExternalStore(...systemDark) ? "dark" : "light";
  return choice === "system" ? system : choice;
}
