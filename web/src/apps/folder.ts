import { api, body } from "../api/client";
import { base64 } from "../ui/blob";
import { save } from "../ui/download";
import { atRevision } from "./queries";

/** Far past the server's own limit, which it names. This only keeps a home folder from being read into the page. */
const maxRead = { files: 2000, bytes: 20 << 20 };

/** Publishes the files of a chosen folder, hidden ones aside, and returns the app's id. */
export async function importFolder(chosen: File[]) {
  const pathOf = (file: File) => file.webkitRelativePath.replace(/^[^/]*\//, "");
  const shown = chosen.filter((file) => !`/${pathOf(file)}`.includes("/."));
  if (shown.length > maxRead.files || shown.reduce((sum, file) => sum + file.size, 0) > maxRead.bytes)
    throw new Error("That folder is far too large for an app. Choose the one with its index.html and manifest.json.");
  const files = Object.fromEntries(
    await Promise.all(shown.map(async (file) => [pathOf(file), await base64(file, file.name)])),
  );
  return (await body(api.POST("/api/v1/apps", { body: { files } }))).id;
}

/** The same for a zip file, such as another Tidebreak exported. */
export async function importZip(file: File) {
  if (file.size > maxRead.bytes)
    throw new Error("That file is far too large for an app. Choose the exported zip file.");
  return (await body(api.POST("/api/v1/apps", { body: { zip: await base64(file, file.name) } }))).id;
}

/** Downloads a revision's folder, zipped. */
export async function exportFolder(app: string, revision: number) {
  const { name, zip } = await body(api.GET("/api/v1/apps/{app}/revisions/{revision}/zip", atRevision(app, revision)));
  const bytes = Uint8Array.from(atob(zip), (byte) => byte.charCodeAt(0));
  save(bytes, name);
}
