// biome-ignore lint/style/noRestrictedImports: This is its one use.
import { type ComponentType, lazy as reactLazy } from "react";

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
const answers = () =>
  fetch("/healthz").then(
    (response) => response.ok,
    () => false,
  );

/** A browser remembers an import that failed, and after an upgrade the file is gone. Drafts outlast a reload. */
async function reloadOnceBack(): Promise<never> {
  while (!(await answers())) await pause(500);
  // A page that has only just loaded waits, so that a file that stays away causes no tight loop.
  await pause(2000 - performance.now());
  location.reload();
  return new Promise(() => {});
}

/** React's lazy, which would blank the page if the server were restarting just then. */
export const lazy = <Props>(load: () => Promise<{ default: ComponentType<Props> }>) =>
  reactLazy(() => load().catch(reloadOnceBack));
