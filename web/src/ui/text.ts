export const plural = (count: number, noun: string) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** The last name in a path. */
export const baseName = (path: string) => path.split(/[/\\]/).findLast(Boolean) ?? path;

export const chatTitle = (title: string) => title || "New chat";

export const when = (time: string) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** The name of the key that goes with shortcuts, ready to have a letter added. */
export const modifier = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl ";
