import {
  closestCenter,
  DndContext,
  type DragEndEvent,
  KeyboardSensor,
  PointerSensor,
  useSensor,
  useSensors,
} from "@dnd-kit/core";
import {
  arrayMove,
  SortableContext,
  sortableKeyboardCoordinates,
  useSortable,
  verticalListSortingStrategy,
} from "@dnd-kit/sortable";
import { CSS } from "@dnd-kit/utilities";
import { ArrowUp, GripVertical, Pause, Pencil, Play, X } from "lucide-react";
import { useEffect } from "react";
import { api, inChat } from "../api/client";
import { useAction } from "../api/queries";
import type { Chat, Wire } from "../api/types";
import { Button } from "../ui/Button";
import { Form, isEnter, TextArea } from "../ui/Form";
import { useStored } from "../ui/stored";
import { toast } from "../ui/Toasts";
import { addToDraft, draftOf } from "./draft";

const route = "/api/v1/chats/{chat}/queue/{message}";
const queued = (chat: string, message: string) => ({ params: { path: { chat, message } } });

export function Queue({ chat }: { chat: Chat }) {
  const [edit, setEdit] = useStored<Wire["Message"] | null>(`${chat.id}/edit`, null);
  const pause = useAction((paused: boolean) =>
    api.PATCH("/api/v1/chats/{chat}/queue", { ...inChat(chat.id), body: { paused } }),
  );
  const move = useAction(({ id, to }: { id: string; to: number }) =>
    api.PATCH(route, { ...queued(chat.id, id), body: { position: to + 1 } }),
  );
  const sensors = useSensors(
    useSensor(PointerSensor),
    useSensor(KeyboardSensor, { coordinateGetter: sortableKeyboardCoordinates }),
  );
  const place = (id: unknown) => chat.queue.findIndex((message) => message.id === id);

  const overtaken = edit !== null && place(edit.id) < 0;
  useEffect(() => {
    if (!overtaken) return;
    if (!draftOf(chat.id).get().text.includes(edit.text)) addToDraft(chat.id, edit.text);
    setEdit(null);
    toast("That message left the queue while you were editing it. Your edit is in the composer.");
  }, [overtaken, edit, setEdit, chat.id]);

  if (chat.queue.length === 0 && !chat.queue_paused) return null;
  const messages =
    move.isPending && place(move.variables.id) >= 0
      ? arrayMove(chat.queue, place(move.variables.id), move.variables.to)
      : chat.queue;
  const drop = ({ active, over }: DragEndEvent) =>
    over && over.id !== active.id && move.mutate({ id: String(active.id), to: place(over.id) });
  const at = (id: unknown) => `position ${place(id) + 1} of ${messages.length}`;
  return (
    <section aria-label="Queue" data-one-click className="rounded-xl border bg-sunken p-1">
      <div className="flex items-center justify-between pl-2.5 text-[0.8125rem] text-muted">
        <span>
          {messages.length} queued{chat.queue_paused && <span className="font-medium text-warn"> · paused</span>}
        </span>
        <Button
          small
          look="quiet"
          icon={chat.queue_paused ? Play : Pause}
          className="*:size-3.5"
          onClick={() => pause.mutate(!chat.queue_paused)}
        >
          {chat.queue_paused ? "Resume" : "Pause"}
        </Button>
      </div>
      <DndContext
        sensors={sensors}
        collisionDetection={closestCenter}
        onDragEnd={drop}
        accessibility={{
          announcements: {
            onDragStart: ({ active }) => `Picked up the message at ${at(active.id)}.`,
            onDragOver: ({ over }) => (over ? `Now at ${at(over.id)}.` : undefined),
            onDragEnd: () => "Dropped.",
            onDragCancel: () => "Left where it was.",
          },
        }}
      >
        <SortableContext items={messages} strategy={verticalListSortingStrategy}>
          <ol className="max-h-[22dvh] max-sm:max-h-[4.5rem] overflow-x-hidden overflow-y-auto">
            {messages.map((message) =>
              message.id === edit?.id ? (
                <Editor key={message.id} chat={chat.id} edit={edit} onChange={setEdit} />
              ) : (
                <Queued
                  key={message.id}
                  chat={chat.id}
                  message={message}
                  onEdit={edit ? undefined : () => setEdit(message)}
                />
              ),
            )}
          </ol>
        </SortableContext>
      </DndContext>
    </section>
  );
}

function Queued({ chat, message, onEdit }: { chat: string; message: Wire["Message"]; onEdit?(): void }) {
  const { attributes, listeners, setNodeRef, transform, transition, isDragging } = useSortable({ id: message.id });
  const remove = useAction(() => api.DELETE(route, queued(chat, message.id)));
  const sendNow = useAction(() => api.POST(`${route}/send`, queued(chat, message.id)));
  return (
    <li
      ref={setNodeRef}
      style={{ transform: CSS.Translate.toString(transform && { ...transform, x: 0 }), transition }}
      className={`flex items-center rounded-lg p-0.5 *:*:size-3.5 ${isDragging ? "relative z-10 bg-raised shadow-card" : ""}`}
    >
      <Button
        small
        look="quiet"
        icon={GripVertical}
        label="Reorder"
        className="cursor-grab! touch-none"
        {...attributes}
        {...listeners}
      />
      <span className="flex-1 truncate px-1">{message.text.slice(0, 200)}</span>
      <Button small look="quiet" icon={ArrowUp} onClick={() => sendNow.mutate()}>
        Send now
      </Button>
      <Button small look="quiet" icon={Pencil} label="Edit" disabled={!onEdit} onClick={onEdit} />
      <Button small look="quiet" icon={X} label="Remove" onClick={() => remove.mutate()} />
    </li>
  );
}

function Editor({
  chat,
  edit,
  onChange,
}: {
  chat: string;
  edit: Wire["Message"];
  onChange(edit: Wire["Message"] | null): void;
}) {
  const save = useAction(async () => {
    await api.PATCH(route, { ...queued(chat, edit.id), body: { text: edit.text } });
    onChange(null);
  });
  return (
    <li className="p-1">
      <Form className="flex items-end gap-1.5" onSubmit={() => save.mutate()}>
        <TextArea
          autoFocus
          onFocus={({ target }) => target.setSelectionRange(target.value.length, target.value.length)}
          aria-label="Queued message"
          className="field py-[5px]"
          value={edit.text}
          onChange={(text) => onChange({ ...edit, text })}
          onKeyDown={(event) => {
            if (event.key === "Escape" && !event.nativeEvent.isComposing) onChange(null);
            if (!isEnter(event) || event.shiftKey) return;
            event.preventDefault();
            save.mutate();
          }}
        />
        <Button onClick={() => onChange(null)}>Cancel</Button>
        <Button type="submit" look="primary">
          Save
        </Button>
      </Form>
    </li>
  );
}
