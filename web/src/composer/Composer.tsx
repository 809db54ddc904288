import { ArrowUp, ChevronDown, FolderPlus, Square } from "lucide-react";
import { useEffect, useLayoutEffect, useState } from "react";
import { connectionLost } from "../api/live";
import { useForm, useSettings } from "../api/queries";
import type { Delivery, Folder, Mode, Wire } from "../api/types";
import { AttachButton, Attachments, useAttachments } from "../sources/Attachments";
import { useDrop } from "../sources/drop";
import { useIsMember } from "../team/account";
import { Button } from "../ui/Button";
import { Form, isEnter, TextArea } from "../ui/Form";
import { Menu, MenuChoices } from "../ui/Menu";
import { Failure } from "../ui/Notice";
import { useValue } from "../ui/stored";
import { addToDraft, draftOf, focusComposer, noDraft } from "./draft";
import { FolderChips } from "./FolderChips";
import { FolderPicker } from "./FolderPicker";
import { ModelPicker } from "./ModelPicker";
import { deliveries, modes } from "./modes";
import { NetworkPicker } from "./NetworkPicker";
import { Tools } from "./Tools";

export interface Setup {
  model: string | undefined;
  effort?: Wire["ChatSettings"]["effort"];
  mode: Mode;
  folders: Folder[];
  off: string[];
  network?: Wire["Network"];
}

interface Props {
  /** Where the draft is kept: a chat's id, or "new". */
  name: string;
  setup: Setup;
  /** Its project's folders, which can be disconnected only there. */
  shared?: Folder[];
  /** The default model is not known yet, so a message leaves the choice to the server. */
  awaitsModel?: boolean;
  onChange(change: Wire["ChatSettings"]): void;
  onDisconnect(path: string): void;
  /** Returns the id of the chat that took the message. */
  onSend(message: Wire["NewMessage"], key: string): Promise<string>;
  onSent(chat: string): void;
  /** Set while a turn is under way. */
  onStop?(): void;
}

export function Composer({ name, setup, shared, awaitsModel, onChange, onDisconnect, onSend, onSent, onStop }: Props) {
  const drafts = draftOf(name);
  const draft = useValue(drafts);
  const isMember = useIsMember();
  const [picking, setPicking] = useState(false);
  const [chosen, setChosen] = useState<Delivery>();
  const usual = useSettings().data?.while_responding ?? "queue";
  const delivery = chosen ?? usual;
  const mode = modes.find((each) => each.value === setup.mode);
  const attachments = useAttachments(name);
  const { sources } = attachments;
  const hasText = draft.text.trim() !== "" || sources.length > 0;
  const dragging = useDrop(attachments.add);

  // The text stays until the server has it, and whatever was typed meanwhile stays after that.
  const sending = useForm(async (how: Delivery | undefined) => {
    const ids = sources.map((source) => source.id);
    const text = draft.text.trim() ? draft.text : `Have a look at ${sources.map((source) => source.name).join(", ")}.`;
    if (!draft.key) drafts.set({ text: draft.text, key: crypto.randomUUID() });
    const chat = await onSend({ text, attachments: ids, delivery: how }, drafts.get().key);
    attachments.remove(ids);
    attachments.dismissFailures();
    const now = drafts.get();
    const rest = now.text.startsWith(draft.text) ? now.text.slice(draft.text.length) : now.text;
    drafts.set(noDraft);
    if (rest) draftOf(chat).set({ ...now, text: rest });
    setChosen(undefined);
    onSent(chat);
  });
  const send = (how = delivery) => {
    if (!hasText || attachments.busy || sending.isPending) return;
    if (!setup.model && !awaitsModel) document.getElementById("model-picker")?.click();
    else sending.mutate(onStop && how);
  };
  useLayoutEffect(() => {
    if (!document.activeElement?.closest("aside")) focusComposer();
  }, []);
  const { reset } = sending;
  useEffect(() => connectionLost.subscribe(() => connectionLost.get() || reset()), [reset]);

  return (
    <div className="flex flex-col gap-2">
      <Failure error={sending.error} />
      <Form
        aria-label="Composer"
        data-one-click
        onSubmit={send}
        className={`rounded-2xl border border-edge bg-raised shadow-card has-[textarea:focus]:border-accent ${dragging ? "outline-2 outline-offset-2 outline-accent outline-dashed" : ""}`}
      >
        <FolderChips folders={setup.folders} shared={shared} className="px-3 pt-3" onDisconnect={onDisconnect} />
        <Attachments of={attachments} />
        <TextArea
          id="message"
          dir="auto"
          aria-label="Message"
          placeholder={
            dragging
              ? "Drop files to attach them"
              : onStop
                ? "Add a correction or a follow-up"
                : "What would you like done?"
          }
          className="min-h-13 w-full px-4 pt-3.5 pb-1 text-base outline-none sm:text-[0.9375rem]"
          value={draft.text}
          onChange={(text) => {
            drafts.set(text ? { text, key: crypto.randomUUID() } : noDraft);
            if (sending.error) sending.reset();
          }}
          onPaste={(event) => {
            // Cells or words copied from a document come with a picture of themselves, which isn't what is meant.
            const { files, types } = event.clipboardData;
            if (files.length === 0 || (types.includes("text/html") && types.includes("text/plain"))) return;
            event.preventDefault();
            for (const file of files) attachments.add(file);
          }}
          onKeyDown={(event) => {
            if (!isEnter(event) || event.shiftKey || matchMedia("(pointer: coarse)").matches) return;
            event.preventDefault();
            send(event.altKey === (delivery === "steer") ? "queue" : "steer");
          }}
        />
        <div className="flex items-center gap-0.5 p-2">
          <AttachButton of={attachments} />
          {!isMember && (
            <Button
              id="connect-folder"
              small
              look="quiet"
              icon={FolderPlus}
              aria-label="Connect a folder"
              onClick={() => setPicking(true)}
            >
              <span className="max-sm:hidden">Folder</span>
            </Button>
          )}
          <NetworkPicker value={setup.network} onChange={(network) => onChange({ network })} />
          <Tools
            off={setup.off}
            onSwitch={(tools) => onChange({ tools })}
            onInsert={(text) => addToDraft(name, text)}
          />
          <Menu
            trigger={
              <Button
                small
                look="quiet"
                icon={mode?.icon}
                aria-label={`Mode: ${mode?.name}`}
                className={`mr-auto ${setup.mode === "allow" ? "text-warn!" : ""}`}
              >
                {mode?.name}
              </Button>
            }
          >
            <MenuChoices choices={modes} value={setup.mode} onChange={(mode) => onChange({ mode })} />
          </Menu>
          <div className={`flex min-w-0 ${onStop && hasText ? "max-sm:hidden" : ""}`}>
            <ModelPicker
              value={setup.model}
              onChange={(model) => onChange({ model })}
              effort={setup.effort}
              onEffort={(effort) => onChange({ effort })}
            />
          </div>
          {onStop && hasText && (
            <Menu
              align="end"
              trigger={
                <Button
                  small
                  look="quiet"
                  aria-label={`This message will ${delivery}`}
                  title="Alt+Enter sends it the other way"
                >
                  {deliveries.find((each) => each.value === delivery)?.name}
                  <ChevronDown className="size-3.5" />
                </Button>
              }
            >
              <MenuChoices choices={deliveries} value={delivery} onChange={setChosen} />
            </Menu>
          )}
          {onStop && (
            <Button id="stop" icon={Square} label="Stop" className="ml-1 *:size-3 *:fill-current" onClick={onStop} />
          )}
          {(!onStop || hasText) && (
            <Button
              type="submit"
              look="primary"
              icon={ArrowUp}
              label="Send"
              className="ml-1"
              disabled={!hasText || attachments.busy}
              busy={sending.isPending}
            />
          )}
        </div>
      </Form>
      {picking && (
        <FolderPicker onPick={(folder) => onChange({ folders: [folder] })} onClose={() => setPicking(false)} />
      )}
    </div>
  );
}
