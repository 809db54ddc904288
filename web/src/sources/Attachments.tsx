import { FileText, Paperclip, TriangleAlert, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { api, body } from "../api/client";
import type { Wire } from "../api/types";
import { Button, Spinner } from "../ui/Button";
import { Actions, Dialog } from "../ui/Dialog";
import { FileInput } from "../ui/FileInput";
import { Radios } from "../ui/Form";
import { Notice } from "../ui/Notice";
import { type Observable, observable, stored, useValue } from "../ui/stored";
import { plural } from "../ui/text";

type Source = Wire["Source"];

/** A file that is being read, or couldn't be. */
interface Pending {
  file: File;
  update: Wire["UploadUpdate"];
  stop: AbortController;
}

const none: Source[] = [];

export function extentOf({ kind, pages, slides, sheets, lines = 0 }: Source) {
  if (kind === "image") return "image";
  if (pages || slides) return pages ? plural(pages, "page") : plural(slides ?? 0, "slide");
  return sheets
    ? plural(
        sheets.reduce((sum, sheet) => sum + sheet.rows, 0),
        "row",
      )
    : plural(lines, "line");
}

async function* upload(file: File, encoding: string | undefined, signal: AbortSignal) {
  // A browser reports a file that it can't read as it does a server that is down.
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => {
      throw new Error("It is a folder, or a file that can't be opened. Connect a folder, or attach the files in it.");
    });
  const stream = await body(
    api.POST("/api/v1/uploads", {
      params: { query: { name: file.name, encoding } },
      headers: { "Content-Type": "application/octet-stream" },
      body: "",
      bodySerializer: () => file,
      parseAs: "stream",
      signal,
    }),
  );
  const reader = stream?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", read = await reader?.read(); read && !read.done; read = await reader?.read()) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line) as Wire["UploadUpdate"];
  }
}

/** By draft. They outlast its page, so that going elsewhere meanwhile loses no file and no failure. */
const underWay = new Map<string, Observable<Pending[]>>();

/** Files are read one at a time, which keeps their order and leaves the page its connections. */
let line = Promise.resolve();

const hasFailed = ({ update }: Pending) => !!update.error && !update.encodings;

/** The files that go with a draft. Those that have been read are kept with it, under its name, unless `take` takes them. */
export function useAttachments(name: string, take?: (source: Source) => Promise<unknown>) {
  const kept = stored(`${name}/attachments`, none);
  const sources = useValue(kept);
  const reading = underWay.get(name) ?? observable<Pending[]>([]);
  underWay.set(name, reading);
  const pending = useValue(reading);
  const setPending = (change: (all: Pending[]) => Pending[]) => reading.set(change(reading.get()));
  const drop = (file: File) => setPending((all) => all.filter((other) => other.file !== file));
  const remove = (ids: string[]) => kept.set(kept.get().filter((source) => !ids.includes(source.id)));

  function add(file: File, encoding?: string) {
    const stop = new AbortController();
    const show = (update: Wire["UploadUpdate"]) =>
      setPending((all) => all.map((each) => (each.stop === stop ? { ...each, update } : each)));
    drop(file);
    setPending((all) => [...all, { file, stop, update: { progress: "Reading…" } }]);
    line = line
      .then(async () => {
        for await (const update of upload(file, encoding, stop.signal)) {
          if (update.source) {
            remove([update.source.id]);
            if (take) await take(update.source);
            else kept.set([...kept.get(), update.source]);
            return drop(file);
          }
          show(update);
          if (update.error) return;
        }
        throw new Error("The connection ended before the file was read. Attach it again.");
      })
      .catch((error: Error) => show({ error: error.message }));
  }

  return {
    sources,
    pending,
    /** Some file is still being read, or waits for its encoding. */
    busy: !pending.every(hasFailed),
    add,
    remove,
    dismissFailures: () => setPending((all) => all.filter((each) => !hasFailed(each))),
    cancel({ file, stop }: Pending) {
      stop.abort();
      drop(file);
    },
  };
}

type Props = { of: ReturnType<typeof useAttachments> };

export function AttachButton({ of }: Props) {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button small look="quiet" icon={Paperclip} label="Attach files" onClick={() => picker.current?.click()} />
      <FileInput
        ref={picker}
        multiple
        onPick={(files) => {
          for (const file of files) of.add(file);
        }}
      />
    </>
  );
}

const chip = "flex max-w-full items-center gap-1.5 rounded-lg bg-hover pl-2 text-[0.8125rem]";

const Remove = ({ name, onClick }: { name: string; onClick(): void }) => (
  <Button small look="quiet" icon={X} label={`Remove ${name}`} className="-ml-1 *:size-3.5" onClick={onClick} />
);

export function Attachments({ of }: Props) {
  const doubtful = of.pending.find(({ update }) => update.encodings);
  const list = useRef<HTMLUListElement>(null);
  const failures = of.pending.filter(hasFailed).length;
  // biome-ignore lint/correctness/useExhaustiveDependencies: What is new is at the end, and must be seen.
  useEffect(() => void list.current?.scrollTo(0, list.current.scrollHeight), [of.pending.length, failures]);
  return (
    <ul
      ref={list}
      aria-label="Attachments"
      className="flex max-h-[35dvh] flex-wrap gap-1.5 overflow-y-auto px-3 pt-3 empty:hidden"
    >
      {of.sources.map((source) => (
        <li key={source.id} className={chip} title={source.notes?.join("\n")}>
          {source.notes ? (
            <TriangleAlert role="img" aria-label={source.notes.join(" ")} className="size-3.5 text-warn" />
          ) : (
            <FileText className="size-3.5 text-muted" />
          )}
          <span className="truncate">{source.name}</span>
          <span className="whitespace-nowrap text-muted">{extentOf(source)}</span>
          <Remove name={source.name} onClick={() => of.remove([source.id])} />
        </li>
      ))}
      {of.pending.map((each, i) =>
        hasFailed(each) ? (
          <li key={i} className="relative w-full">
            <div role="alert">
              <Notice tone="danger" title={`${each.file.name} was not attached`}>
                {each.update.error}
              </Notice>
            </div>
            <span className="absolute top-2 right-2">
              <Remove name={each.file.name} onClick={() => of.cancel(each)} />
            </span>
          </li>
        ) : (
          <li key={i} className={`${chip} *:first:size-3.5`}>
            <Spinner />
            <span className="truncate">{each.file.name}</span>
            <span className="whitespace-nowrap text-muted">{each.update.progress}</span>
            <Remove name={each.file.name} onClick={() => of.cancel(each)} />
          </li>
        ),
      )}
      {doubtful && (
        <Encodings
          key={doubtful.file.name}
          {...doubtful}
          onChoose={(encoding) => of.add(doubtful.file, encoding)}
          onClose={() => of.cancel(doubtful)}
        />
      )}
    </ul>
  );
}

function Encodings({
  file,
  update,
  onChoose,
  onClose,
}: Pending & { onChoose(encoding: string): void; onClose(): void }) {
  const [chosen, setChosen] = useState<string>();
  const choices = update.encodings?.map(({ encoding, name, preview }) => ({
    value: encoding,
    name: preview,
    about: `${name} (${encoding})`,
  }));
  return (
    <Dialog title={`Which of these is how ${file.name} should read?`} onClose={onClose} holdsWork>
      <p className="text-muted">It was saved in an older encoding, and doesn't say which.</p>
      <div className="min-h-0 overflow-y-auto wrap-anywhere">
        <Radios label="Encoding" choices={choices ?? []} value={chosen} onChange={setChosen} />
      </div>
      <Actions>
        <Button onClick={onClose}>Don't attach it</Button>
        <Button look="primary" disabled={!chosen} onClick={() => chosen && onChoose(chosen)}>
          Attach
        </Button>
      </Actions>
    </Dialog>
  );
}
