import { toast } from "../ui/Toasts";
import { ask } from "./shell";

/** A file that was dropped on a window whose engine gives a page none. */
export interface Dropped {
  name: string;
  ticket: string;
}

async function read({ name, ticket }: Dropped) {
  const pieces: Blob[] = [];
  for (let offset = 0; ; ) {
    const bytes = atob((await ask("read", { ticket, offset })) ?? "");
    if (!bytes) return new File(pieces, name);
    pieces.push(new Blob([Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))]));
    offset += bytes.length;
  }
}

export async function takeDropped(files: Dropped[], take: (file: File) => void) {
  for (const file of files)
    await read(file).then(take, (error: Error) => toast(`${file.name} was not attached. ${error.message}`));
}
