import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ArrowUp, ChevronRight, Folder as FolderIcon, House } from "lucide-react";
import { memo, useCallback, useRef, useState } from "react";
import { api, body } from "../api/client";
import { queries, useAction, useForm } from "../api/queries";
import type { Folder } from "../api/types";
import { ask, desktop } from "../desktop/shell";
import { Button } from "../ui/Button";
import { Actions, Dialog } from "../ui/Dialog";
import { Form } from "../ui/Form";
import { Failure } from "../ui/Notice";
import { useStored } from "../ui/stored";
import { baseName, plural } from "../ui/text";

const directory = (path: string) => ({
  queryKey: ["directory", path],
  queryFn: () => body(api.GET("/api/v1/directories", { params: { query: { path } } })),
});

interface Props {
  /** With a title, it chooses a folder for something else than a chat, which says itself what may be done there. */
  title?: string;
  onPick(folder: Folder): void;
  onClose(): void;
}

/** Browses the folders of the machine that Tidebreak runs on, since a browser's own picker hides paths. */
export function FolderPicker({ title, onPick, onClose }: Props) {
  const [last, setLast] = useStored("last-folder", "");
  const [path, setPath] = useState(last);
  const [typed, setTyped] = useState<string>();
  const [writable, setWritable] = useState(true);
  const { data: here, error, isPlaceholderData } = useQuery({ ...directory(path), placeholderData: keepPreviousData });
  const list = useRef<HTMLUListElement>(null);
  const connect = useForm(async () => {
    const chosen = await queries.fetchQuery(directory(typed ?? path));
    setLast(chosen.parent ?? chosen.path);
    onPick({ path: chosen.path, writable });
    onClose();
  });
  const { reset } = connect;
  const go = useCallback(
    (to: string) => {
      setPath(to);
      setTyped(undefined);
      reset();
    },
    [reset],
  );
  const enter = useCallback(
    (folder: string) => {
      go(folder);
      list.current?.focus();
    },
    [go],
  );
  const browse = useAction(() => ask("folder", {}).then((chosen) => chosen && go(chosen)));
  const shown = typed ?? (isPlaceholderData ? path : here?.path) ?? path;
  return (
    <Dialog title={title ?? "Connect a folder"} onClose={onClose}>
      <Form className="flex gap-1" onSubmit={() => go(shown)}>
        <input
          aria-label="Path"
          spellCheck={false}
          className="field py-[5px]"
          value={shown}
          onChange={(event) => setTyped(event.target.value)}
        />
        <Button
          look="quiet"
          icon={ArrowUp}
          label="Up one folder"
          disabled={!here?.parent}
          onClick={() => go(here?.parent ?? "")}
        />
        <Button look="quiet" icon={House} label="Home folder" onClick={() => go("")} />
        {desktop && !desktop.remote && (
          <Button busy={browse.isPending} onClick={() => browse.mutate()}>
            Browse…
          </Button>
        )}
      </Form>
      <Failure error={connect.error ?? error} />
      <ul
        ref={list}
        tabIndex={-1}
        aria-label="Folders"
        className="h-64 min-h-24 overflow-y-auto rounded-lg border p-1 outline-none"
      >
        {here && <Rows folders={here.folders} onOpen={enter} />}
        {!!here?.more && (
          <li className="p-2.5 text-muted">And {plural(here.more, "more folder")}. Type a path to reach one.</li>
        )}
        {here && (here.files > 0 || here.folders.length === 0) && (
          <li className="p-2.5 text-muted">{here.files ? `${plural(here.files, "file")} here.` : "It is empty."}</li>
        )}
      </ul>
      <Actions>
        <label hidden={!!title} className="mr-auto flex cursor-pointer items-center gap-2">
          <input
            type="checkbox"
            className="size-4"
            checked={!writable}
            onChange={(event) => setWritable(!event.target.checked)}
          />
          Read only
        </label>
        <Button look="primary" className="max-w-full" busy={connect.isPending} onClick={() => connect.mutate()}>
          <span className="truncate">
            {title ? "Choose" : "Connect"} {baseName(shown)}
          </span>
        </Button>
      </Actions>
    </Dialog>
  );
}

/** There may be a thousand, which typing a path must not draw again. */
const Rows = memo(function Rows({ folders, onOpen }: { folders: string[]; onOpen(folder: string): void }) {
  return folders.map((folder) => (
    <li key={folder} className="[contain-intrinsic-size:auto_2rem] [content-visibility:auto]">
      <button
        type="button"
        className="option w-full py-1.5 hover:bg-hover focus-visible:bg-hover focus-visible:outline-solid focus-visible:-outline-offset-2"
        onClick={() => onOpen(folder)}
      >
        <FolderIcon className="text-muted" />
        <span className="flex-1 truncate text-left">{baseName(folder)}</span>
        <ChevronRight className="text-muted" />
      </button>
    </li>
  ));
});
