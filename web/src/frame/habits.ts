import type { MouseEvent } from "react";
import { focusComposer } from "../composer/draft";

/** The second half of a double click lands on whatever has taken the first button's place, so it does nothing there. */
export function ignoreSecondClick(event: MouseEvent) {
  if (event.detail > 1 && event.target instanceof Element && event.target.closest("[data-one-click] button")) {
    event.preventDefault();
    event.stopPropagation();
  }
}

/** When the focused control goes, the keyboard carries on from its card, or else from the composer or the page. */
export function keepFocus() {
  let last: { element: Element; card: HTMLElement | null } | undefined;
  const remember = ({ target }: FocusEvent) => {
    if (target instanceof Element) last = { element: target, card: target.closest("[data-card]") };
  };
  const removals = new MutationObserver(() => {
    if (!last || last.element.isConnected || document.activeElement !== document.body) return;
    if (last.card?.isConnected) last.card.focus({ preventScroll: true });
    else if (!focusComposer()) document.getElementById("main")?.focus();
  });
  addEventListener("focusin", remember);
  removals.observe(document.getElementById("main") ?? document.body, { childList: true, subtree: true });
  return () => {
    removeEventListener("focusin", remember);
    removals.disconnect();
  };
}
