import { GitBranch, Pencil, RefreshCw } from "lucide-react";
import { type KeyboardEvent, type ReactNode, use } from "react";
import { Link, useLocation } from "wouter";
import { api, body, inChat } from "../api/client";
import { useAction } from "../api/queries";
import type { Item, Wire } from "../api/types";
import { Visible } from "../cards/Visible";
import { Button } from "../ui/Button";
import { Form, isEnter, TextArea } from "../ui/Form";
import { Notice } from "../ui/Notice";
import { useStored } from "../ui/stored";
import { chatTitle } from "../ui/text";
import { ChatScope } from "./Undo";

/** Forks the chat at a row's turn, and goes there. */
function useFork(row: Item, onMade?: () => void) {
  const { id } = use(ChatScope);
  const [, navigate] = useLocation();
  return useAction(async (request: Wire["ForkRequest"]) => {
    const seq = Number.parseInt(row.id, 10);
    const made = await body(api.POST("/api/v1/chats/{chat}/forks", { ...inChat(id), body: { ...request, seq } }));
    onMade?.();
    navigate(`/chats/${made.id}`);
  });
}

export function TurnActions({ row }: { row: Item }) {
  const fork = useFork(row);
  if (use(ChatScope).isJob) return null;
  const action = (request: Wire["ForkRequest"]) => ({
    disabled: fork.isPending,
    onClick: () => fork.mutate(request),
  });
  return (
    <>
      <Button small look="quiet" icon={RefreshCw} label="Try again in a fork" {...action({ again: true })} />
      <Button small look="quiet" icon={GitBranch} label="Fork from here" {...action({})} />
    </>
  );
}

/** A user's message, which they can write again. */
export function Editable({ row, children }: { row: Item; children: ReactNode }) {
  const { id, isJob } = use(ChatScope);
  const [edit, setEdit] = useStored<string | null>(`${id}/edit ${row.id}`, null);
  if (isJob) return children;
  if (edit !== null) return <Editor row={row} text={edit} setText={setEdit} />;
  return (
    <div className="group flex flex-col not-first:mt-2">
      {children}
      <Button
        small
        look="quiet"
        icon={Pencil}
        label="Edit this message"
        className="-mb-5 self-end group-hover:opacity-100 focus-visible:opacity-100 pointer-fine:opacity-0"
        onClick={() => setEdit(row.text ?? "")}
      />
    </div>
  );
}

function Editor({ row, text, setText }: { row: Item; text: string; setText(text: string | null): void }) {
  const onClose = () => setText(null);
  const fork = useFork(row, onClose);
  const send = () => text.trim() && !fork.isPending && fork.mutate({ text });
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape" && !event.nativeEvent.isComposing) onClose();
    if (!isEnter(event) || event.shiftKey) return;
    event.preventDefault();
    send();
  };
  return (
    <Form className="mt-2 flex flex-col gap-2" onSubmit={send}>
      <TextArea
        autoFocus
        dir="auto"
        aria-label="Edited message"
        value={text}
        onChange={setText}
        onFocus={({ target }) => target.setSelectionRange(text.length, text.length)}
        onKeyDown={onKeyDown}
      />
      <div className="flex flex-wrap items-center justify-end gap-2">
        <p className="flex-1 text-xs text-muted">It goes on in a fork. This chat stays as it is.</p>
        <Button small onClick={onClose}>
          Cancel
        </Button>
        <Button small look="primary" type="submit" busy={fork.isPending} disabled={!text.trim()}>
          Send
        </Button>
      </div>
    </Form>
  );
}

/** Where the original's turns end, and what it went on to do that a fork can't take back. */
export function Origin({ origin }: { origin: Wire["ForkOrigin"] }) {
  const { from, from_title, standing, more, undone, left_allow_all } = origin;
  return (
    <div className="flex flex-col gap-2">
      <p className="flex items-center gap-2 text-muted after:flex-1 after:border-t">
        <GitBranch />
        <span className="min-w-0 wrap-anywhere">
          Forked from{" "}
          <Link href={`/chats/${from}`} className="underline">
            {chatTitle(from_title)}
          </Link>
        </span>
      </p>
      {standing && (
        <Notice tone="warn" title="What the original did after this point still stands">
          <ul className="list-disc pl-4">
            {standing.map(({ summary, unsure }, i) => (
              <li key={i}>
                <Visible text={summary} />
                {unsure && " (it may or may not have taken effect)"}
              </li>
            ))}
            {!!more && <li>and {more} more</li>}
          </ul>
          {left_allow_all && <p className="mt-1">So this fork is in Auto mode, and asks before it does such things.</p>}
        </Notice>
      )}
      {undone && <p className="wrap-anywhere text-muted">Undone since this point: {undone.join("; ")}</p>}
    </div>
  );
}
