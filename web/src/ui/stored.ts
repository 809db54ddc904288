import { useSyncExternalStore } from "react";

/** A value outside React that components can follow. */
export interface Observable<T> {
  get(): T;
  set(value: T): void;
  subscribe(listener: () => void): () => void;
}

export function observable<T>(value: T): Observable<T> {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

export const useValue = <T>(source: Observable<T>) => useSyncExternalStore(source.subscribe, source.get);

const prefix = "tidebreak:";
const opened = new Map<string, { value: unknown; reload(): void }>();

addEventListener("storage", (event) => opened.get(event.key ?? "")?.reload());

/** A value that outlives the page, and is the same in every tab. Setting it to `initial` frees its space. */
export function stored<T>(name: string, initial: T): Observable<T> {
  const key = prefix + name;
  const known = opened.get(key);
  if (known) return known.value as Observable<T>;

  const read = (): T => JSON.parse(localStorage.getItem(key) ?? "null") ?? initial;
  const memory = observable(read());
  const value: Observable<T> = {
    ...memory,
    set(next) {
      memory.set(next);
      const text = JSON.stringify(next);
      try {
        if (text === JSON.stringify(initial)) localStorage.removeItem(key);
        else localStorage.setItem(key, text);
      } catch {
        localStorage.removeItem(key); // It is too large to keep, and an older version would mislead.
      }
    },
  };
  opened.set(key, { value, reload: () => memory.set(read()) });
  return value;
}

export function useStored<T>(name: string, initial: T): [T, (value: T) => void] {
  const source = stored(name, initial);
  return [useValue(source), source.set];
}

/** Drops what was typed in a chat or on a card. Their names start with its id and a slash or hyphen. */
export function forget(start: string, kept: string[] = []) {
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(prefix + start) && !kept.includes(key.slice(prefix.length))) {
      localStorage.removeItem(key);
      opened.get(key)?.reload();
    }
  }
}
