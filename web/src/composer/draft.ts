import { stored } from "../ui/stored";

/** The key changes with the text, so sending again after a lost reply adds nothing. */
export const noDraft = { text: "", key: "" };

export const draftOf = (name: string) => stored(`${name}/draft`, noDraft);

/** It stays out of the way on a touch screen, where it would bring up the keyboard. */
export function focusComposer() {
  const area = document.getElementById("message");
  if (!(area instanceof HTMLTextAreaElement) || matchMedia("(pointer: coarse)").matches) return false;
  area.focus();
  area.selectionStart = area.value.length;
  return true;
}

/** Adds a paragraph to a draft. */
export function addToDraft(name: string, text: string) {
  draftOf(name).set({ text: `${draftOf(name).get().text}\n\n${text}`.trim(), key: crypto.randomUUID() });
}
