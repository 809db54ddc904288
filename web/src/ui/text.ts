// Making a formatter takes far longer than using one, which a long list feels.
const numbers = new Intl.NumberFormat("en");
const times = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const plural = (count: number, noun: string) => `${numbers.format(count)} ${noun}${count === 1 ? "" : "s"}`;

/** The last name in a path. */
export const baseName = (path: string) => path.split(/[/\\]/).findLast(Boolean) ?? path;

export const chatTitle = (title: string) => title || "New chat";

export const when = (time: string) => times.format(new Date(time));

/** The name of the key that goes with shortcuts, ready to have a letter added. */
export const modifier = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl ";

/** Laying out more characters than this would freeze the page. */
export const maxShown = 300_000;
