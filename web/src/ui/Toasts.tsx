import { X } from "lucide-react";
import { Button } from "./Button";
import { Sentence } from "./Notice";
import { observable, useValue } from "./stored";

const messages = observable<string[]>([]);
const dismiss = (message: string) => messages.set(messages.get().filter((other) => other !== message));

export function toast(message: string) {
  dismiss(message);
  messages.set([...messages.get().slice(-2), message]);
  setTimeout(dismiss, 12_000, message);
}

export function Toasts() {
  return (
    <div
      aria-live="assertive"
      className="pointer-events-none fixed inset-x-3 top-14 z-60 flex flex-col items-center gap-2"
    >
      {useValue(messages).map((message) => (
        <div key={message} className="floating pointer-events-auto flex max-w-lg items-start gap-2 py-2 pr-2 pl-4">
          <p className="py-1 wrap-anywhere whitespace-pre-line">
            <Sentence text={message} />
          </p>
          <Button small look="quiet" icon={X} label="Dismiss" onClick={() => dismiss(message)} />
        </div>
      ))}
    </div>
  );
}
