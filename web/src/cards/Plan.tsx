import { ChevronDown, ListChecks, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { Card, Decision, Wire } from "../api/types";
import { modes } from "../composer/modes";
import { Markdown } from "../markdown/Markdown";
import { Button } from "../ui/Button";
import { TextArea } from "../ui/Form";
import { Menu, MenuChoices } from "../ui/Menu";
import { useStored } from "../ui/stored";
import { Choices, Frame, useDecide } from "./Frame";
import { plainly } from "./Visible";

type WorkingMode = NonNullable<Decision["mode"]>;

const workingModes = modes.flatMap((mode) => (mode.value === "plan" ? [] : [{ ...mode, value: mode.value }]));

export function Plan({ card }: { card: Card }) {
  const [text, setText] = useStored(`${card.id}/comment`, "");
  const [quote, setQuote] = useStored(`${card.id}/quote`, "");
  const [mode, setMode] = useState<WorkingMode>("ask");
  const { decide, busyWith } = useDecide();
  const plan = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const quoteSelection = () => {
      const selection = getSelection();
      if (selection?.toString().trim() && plan.current?.contains(selection.getRangeAt(0).commonAncestorContainer)) {
        setQuote(selection.toString().trim());
      }
    };
    document.addEventListener("selectionchange", quoteSelection);
    return () => document.removeEventListener("selectionchange", quoteSelection);
  }, [setQuote]);

  const comments = text.trim() ? [{ text, quote }] : [];
  const comment = () => comments.length && decide({ card: card.id, verdict: "comment", comments });
  return (
    <Frame icon={ListChecks} label="Review this plan" onConfirm={comment}>
      <div ref={plan}>
        <Markdown text={plainly(card.plan ?? "")} />
      </div>
      <Comments comments={card.comments} />
      {quote && (
        <p className="flex items-center gap-2 border-l-2 border-accent pl-3 text-muted">
          <span className="truncate">{quote}</span>
          <Button small look="quiet" icon={X} label="Comment on the whole plan instead" onClick={() => setQuote("")} />
        </p>
      )}
      <div className="flex items-end gap-2">
        <TextArea
          aria-label="Comment"
          placeholder="Comment, or select a passage first"
          value={text}
          onChange={setText}
        />
        {comments.length > 0 && (
          <Button className="mb-0.5" busy={busyWith("comment")} onClick={comment}>
            Add comment
          </Button>
        )}
      </div>
      <Choices cards={[card.id]} deny="Reject">
        <Button
          disabled={comments.length === 0 && !card.comments}
          busy={busyWith("revise")}
          onClick={() => decide({ card: card.id, verdict: "revise", comments })}
        >
          Request revision
        </Button>
        <div className="flex gap-px">
          <Button
            look="primary"
            className="grow rounded-r-none"
            busy={busyWith("execute")}
            onClick={() => decide({ card: card.id, verdict: "execute", mode, comments })}
          >
            Execute in {workingModes.find((each) => each.value === mode)?.name}
          </Button>
          <Menu
            align="end"
            trigger={
              <Button
                look="primary"
                icon={ChevronDown}
                label="Choose the mode to execute in"
                className="rounded-l-none"
              />
            }
          >
            <MenuChoices choices={workingModes} value={mode} onChange={setMode} />
          </Menu>
        </div>
      </Choices>
    </Frame>
  );
}

export const Comments = ({ comments }: { comments?: Wire["Comment"][] }) =>
  comments?.map((comment, i) => (
    <div key={i} className="rounded-lg bg-accent-soft px-3 py-2 wrap-anywhere whitespace-pre-wrap">
      {comment.quote && <p className="truncate text-[0.8125rem] text-muted">“{comment.quote}”</p>}
      {comment.text}
    </div>
  ));
