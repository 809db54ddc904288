import { desktop } from "../desktop/shell";

/** Downloads a blob. Its URL has our origin, so it gets a type that no browser shows as a page. */
export function save(content: BlobPart, name: string) {
  const blob = new Blob([content], { type: "application/octet-stream" });
  if (desktop) return void import("../desktop/adapt").then(({ saveAs }) => saveAs(blob, name));
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}

/** Downloads a response under the name that the server gave it. */
export async function saveResponse(pending: Promise<{ data?: Blob; response: Response }>) {
  const { data = "", response } = await pending;
  const [, name = "download"] = response.headers.get("Content-Disposition")?.match(/=(?:utf-8'')?"?([^"]+)/) ?? [];
  save(data, decodeURIComponent(name));
}
