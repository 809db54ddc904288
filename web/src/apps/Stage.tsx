import { RotateCw, Wrench, X } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import type { Wire } from "../api/types";
import { plainly } from "../cards/Visible";
import { addToDraft, focusComposer } from "../composer/draft";
import { RunningApp } from "../contained/RunningApp";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { Scroller } from "../ui/Scroller";
import { plural } from "../ui/text";
import { Consent } from "./Access";

interface Props {
  app: Wire["AppDetail"];
  /** The chat that it stands beside, if any. */
  chat?: string;
  onDecline(): void;
}

/** The app, or its consent sheet. A new revision, or new terms, start it afresh. */
export function Stage({ app, chat, onDecline }: Props) {
  const [run, setRun] = useState(0);
  if (!app.granted) return <Consent key={app.terms} app={app} onDecline={onDecline} />;
  return <Running key={`${app.revisions} ${app.terms} ${run}`} app={app} chat={chat} reload={() => setRun(run + 1)} />;
}

const maxFaults = 5;
const maxFault = 600;

function Running({ app, chat, reload }: Omit<Props, "onDecline"> & { reload(): void }) {
  const [, navigate] = useLocation();
  const [faults, setFaults] = useState<string[]>([]);
  const note = (text: string) => {
    const fault = plainly(text.slice(0, maxFault));
    setFaults((all) => (all.includes(fault) || all.length === maxFaults ? all : [...all, fault]));
  };
  // The words are the app's, so they wait in the composer for the user to send.
  const askForFix = () => {
    const quoted = faults.join("\n").replace(/^/gm, "> ");
    addToDraft(
      chat ?? "new",
      `Fix the app ${app.name} (${app.id}). Revision ${app.revisions} reported this as it ran:\n\n${quoted}`,
    );
    if (!chat) navigate("/");
    else if (!focusComposer() || !document.getElementById("message")?.checkVisibility()) navigate(`/chats/${chat}`);
  };
  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <div className="relative min-h-0 flex-1">
        <RunningApp app={app.id} name={app.name} onFault={note} />
      </div>
      {faults.length > 0 && (
        <div role="alert" className="relative border-t p-2">
          <Notice
            tone="danger"
            title={`The app reported ${faults.length > 1 ? plural(faults.length, "error") : "an error"}`}
          >
            <Scroller label="Errors" className="max-h-24 font-mono text-xs">
              {faults.join("\n")}
            </Scroller>
            <div className="mt-2.5 flex flex-wrap gap-2">
              {app.shared_by ? (
                <p className="self-center text-muted">Only {app.shared_by} can fix it.</p>
              ) : (
                <Button small icon={Wrench} onClick={askForFix}>
                  Ask the agent to fix this
                </Button>
              )}
              <Button small look="quiet" icon={RotateCw} onClick={reload}>
                Reload
              </Button>
            </div>
          </Notice>
          <Button
            small
            look="quiet"
            icon={X}
            label="Dismiss"
            className="absolute top-3.5 right-3.5"
            onClick={() => setFaults([])}
          />
        </div>
      )}
    </div>
  );
}
