import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Button } from "./Button";
import { Failure } from "./Notice";

interface Props {
  title: string;
  onClose(): void;
  /** With a place of its own, the title is only for screen readers. */
  place?: string;
  /** A stray click outside doesn't close it. */
  holdsWork?: boolean;
  children: ReactNode;
}

/** A modal, open for as long as it is rendered. */
export function Dialog({ title, onClose, place, holdsWork, children }: Props) {
  const [opener] = useState(() => document.activeElement);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 bg-scrim" />
        <Radix.Content
          aria-describedby={undefined}
          onInteractOutside={(event) => holdsWork && event.preventDefault()}
          onCloseAutoFocus={() =>
            document.activeElement === document.body && opener instanceof HTMLElement && opener.focus()
          }
          className={`fixed flex flex-col ${place ?? "floating inset-x-3 top-[10dvh] mx-auto max-h-[80dvh] max-w-lg gap-4 overflow-y-auto p-5"}`}
        >
          <Radix.Title className={place ? "sr-only" : "pr-8 text-base font-semibold"}>{title}</Radix.Title>
          {children}
          {!place && (
            <Button look="quiet" icon={X} label="Close" onClick={onClose} className="absolute top-3.5 right-3.5" />
          )}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export const Actions = ({ children }: { children: ReactNode }) => (
  <div className="flex flex-wrap items-center justify-end gap-2 max-sm:*:grow">{children}</div>
);

interface ConfirmProps extends Omit<Props, "place"> {
  action: string;
  busy?: boolean;
  onConfirm(): void;
}

/** Asks before something that can't be taken back. Cancel has the focus. */
export function Confirm({ action, busy, onConfirm, children, ...dialog }: ConfirmProps) {
  return (
    <Dialog {...dialog}>
      <div className="wrap-anywhere text-muted">{children}</div>
      <Actions>
        <Button onClick={dialog.onClose}>Cancel</Button>
        <Button look="danger" busy={busy} onClick={onConfirm}>
          {action}
        </Button>
      </Actions>
    </Dialog>
  );
}

/** Keeps a long form's failure and buttons in sight. */
export function Footer({ error, children }: { error: Error | null; children: ReactNode }) {
  return (
    <div className="sticky -bottom-5 -mx-5 -mb-5 flex flex-col gap-3 border-t bg-raised px-5 py-3">
      <div className="max-h-40 overflow-y-auto empty:hidden">
        <Failure error={error} />
      </div>
      {children}
    </div>
  );
}
