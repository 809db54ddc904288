import { useCallback, useLayoutEffect, useRef, useState } from "react";

/**
 * Keeps the end of a transcript in view until the user scrolls away, and keeps
 * their place when earlier rows arrive above. `first` identifies the top row,
 * and `card` the first that waits, which is read from its start if it doesn't fit.
 * `found` is the row that a search or a link leads to, once it is there.
 */
export function useScrolling(
  first: string | undefined,
  onNearTop: () => void,
  card: string | undefined,
  found: string | undefined,
) {
  const view = useRef<HTMLDivElement>(null);
  const last = useRef({ top: 0, height: 0, pinned: true });
  const [atEnd, setAtEnd] = useState(true);

  const measure = useCallback(() => {
    const element = view.current;
    if (!element) return;
    const { scrollTop: top, scrollHeight: height, clientHeight } = element;
    const pinned = height - top - clientHeight < 8 || (last.current.pinned && top >= last.current.top);
    last.current = { top, height, pinned };
    setAtEnd(pinned);
    if (top < 600) onNearTop();
  }, [onNearTop]);

  const toEnd = useCallback(() => {
    last.current.pinned = true;
    view.current?.scrollTo({ top: view.current.scrollHeight });
    measure();
  }, [measure]);

  useLayoutEffect(() => {
    const element = view.current;
    if (!element || first === undefined) return;
    if (last.current.pinned) return toEnd();
    element.scrollTop = last.current.top + element.scrollHeight - last.current.height;
    measure();
  }, [first, measure, toEnd]);

  useLayoutEffect(() => {
    const element = view.current;
    if (!element?.firstElementChild) return;
    const resized = new ResizeObserver(() => (last.current.pinned ? toEnd() : measure()));
    resized.observe(element);
    resized.observe(element.firstElementChild);
    // Opening a row to read it must not scroll it away.
    const unpin = (event: Event) => {
      if (event.target instanceof Element && event.target.closest("[role=log] [aria-expanded=false]"))
        last.current.pinned = false;
    };
    element.addEventListener("click", unpin, true);
    return () => {
      resized.disconnect();
      element.removeEventListener("click", unpin, true);
    };
  }, [measure, toEnd]);

  useLayoutEffect(() => {
    const element = view.current;
    const top = element?.querySelector("[data-card]")?.getBoundingClientRect().top;
    if (!card || !element || top === undefined || !last.current.pinned) return;
    element.scrollTop += top - element.getBoundingClientRect().top - 12;
    last.current.pinned = false;
    measure();
  }, [card, measure]);

  useLayoutEffect(() => {
    const row = found && view.current?.querySelector("[data-found]");
    if (!row) return;
    row.scrollIntoView({ block: "start" });
    last.current.pinned = false;
    measure();
  }, [found, measure]);

  // Once the cards are answered, what follows is worth seeing.
  useLayoutEffect(() => (card ? () => void Object.assign(last.current, { pinned: true }) : undefined), [card]);

  return { view, onScroll: measure, atEnd, toEnd };
}
