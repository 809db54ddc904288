import { execFile, spawn } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect } from "@playwright/test";

const run = async (program: string, ...args: (string | number)[]) =>
  (await promisify(execFile)(program, args.map(String))).stdout.trim();

/** The keyboard and the mouse, on the real display. */
export const x = (...args: (string | number)[]) => run("xdotool", ...args);

export const windows = (title: string) =>
  x("search", "--onlyvisible", "--name", title).then(
    (ids) => ids.split("\n"),
    () => [],
  );

/** Waits for a window to show and take the keyboard, and returns its id. */
export async function windowNamed(title: string) {
  let id: string;
  await expect(async () => {
    [id] = await windows(title);
    expect(id, title).toBeDefined();
    await x("windowactivate", "--sync", id);
  }).toPass({ timeout: 40_000, intervals: [200] });
  return id;
}

export const gone = (title: string) => expect.poll(() => windows(title), { message: title }).toEqual([]);

/** Presses keys in a dialog, which closes it. */
export async function answer(title: string, ...keys: string[]) {
  const id = await windowNamed(title);
  await x("key", ...keys);
  await expect.poll(() => windows(title), { message: title }).not.toContain(id);
}

/** With SCREENSHOTS naming a folder, leaves a picture of the display there, once it has had time to be drawn. */
export async function picture(name: string) {
  if (process.env.SCREENSHOTS)
    await run("import", "-pause", 2, "-window", "root", `${process.env.SCREENSHOTS}/${name}.png`);
}

/** Drags from a place in a window to the middle of the display, as slowly as a hand does. */
export async function drag(window: string, across: number, down: number) {
  await x("mousemove", "--window", window, across, down, "mousedown", 1);
  for (const to of [200, 600, 610, 620]) await x("sleep", 0.3, "mousemove", to, 400);
  await x("sleep", 0.3, "mouseup", 1);
}

/** Drags files there from another program. */
export async function dropFiles(...paths: string[]) {
  const files = spawn("/usr/bin/python3", [join(import.meta.dirname, "files.py"), ...paths]);
  try {
    const from = await windowNamed("^Files$");
    await x("windowmove", "--sync", from, 0, 0);
    await drag(from, 10, 5);
    await gone("^Files$");
  } finally {
    files.kill();
  }
}
