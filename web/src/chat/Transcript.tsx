import { Brain, CornerDownRight, Info, RefreshCw, Shrink } from "lucide-react";
import { memo, type ReactNode, useCallback, useState } from "react";
import type { Wire } from "../api/types";
import { Markdown, Marks } from "../markdown/Markdown";
import { OutputChips } from "../outputs/Outputs";
import { Pill, SourceChips, withFootnotes } from "../sources/Sources";
import { Button } from "../ui/Button";
import { Copy } from "../ui/Copy";
import { Fold } from "../ui/Fold";
import { Notice, Sentence } from "../ui/Notice";
import { plural } from "../ui/text";
import { inBrief } from "../usage/words";
import { Activity, type CallItem } from "./Activity";
import { Decided } from "./Decided";
import { Editable, Origin, TurnActions } from "./Fork";
import { type Row, seqOf } from "./feed";
import { Opener } from "./Panel";
import { Undo } from "./Undo";

const isActivity = (row: Row): row is Row & CallItem => !!row.call && (row.card?.kind ?? "approval") === "approval";

interface Props {
  rows: Row[];
  found?: string;
  /** The event after which some are not loaded. */
  gapAt?: number;
  onLoadLater(): void;
  /** What to do about the last turn's ending. */
  next: ReactNode;
}

/** The rows, with each run of calls folded into one. */
export function Transcript({ rows, found, gapAt, onLoadLater, next }: Props) {
  const shown: ReactNode[] = [];
  let run: (Row & CallItem)[] = [];
  let written = new Set<string>();
  let answer = "";
  const show = (key: string, of: Row[], node: ReactNode) =>
    shown.push(
      of.some((row) => row.id === found) ? (
        <div key={key} data-found className="-m-2 scroll-mt-24 rounded-xl p-2 outline-2 outline-accent">
          {node}
        </div>
      ) : (
        node
      ),
    );
  const endRun = () => {
    if (run[0]) show(run[0].key, run, <Activity key={run[0].key} items={run} />);
    run = [];
  };
  const outputs = new Map<string, Wire["Output"]>();
  let outputsKey = "";
  // They follow the turn's last row, and keep their key, so they stay put as it ends.
  const endOutputs = () => {
    if (outputs.size > 0) shown.push(<OutputChips key={outputsKey} outputs={[...outputs.values()]} />);
    for (const path of outputs.keys()) written.delete(`output/${path}`);
    outputs.clear();
  };
  let times = 0;
  const pastGap = gapAt ? rows.findIndex((row) => seqOf(row) > gapAt) : -1;
  for (const [i, row] of rows.entries()) {
    if (i === pastGap) {
      endRun();
      endOutputs();
      [written, answer] = [new Set(), ""];
      shown.push(
        <div
          key="gap"
          className="my-2 flex items-center gap-3 before:flex-1 before:border-t after:flex-1 after:border-t"
        >
          <Button small onClick={onLoadLater}>
            Show what came next
          </Button>
        </div>,
      );
    }
    // The task plan has its place above the composer, a job under its call, and a waiting call is on its card.
    if (
      row.kind === "tasks" ||
      row.kind === "job" ||
      row.call?.status === "waiting" ||
      (row.call?.tool === "update_task_plan" && row.call.status !== "error")
    )
      continue;
    if (row.outputs) {
      if (outputs.size === 0) outputsKey = row.key;
      for (const output of row.outputs) outputs.set(output.path, output);
      continue;
    }
    if (isActivity(row)) {
      run.push(row);
      if (row.call.file && row.call.changes && row.call.status === "ok") written.add(row.call.file);
      continue;
    }
    endRun();
    if (row.kind === "assistant") answer = withFootnotes(row.text ?? "", row.citations);
    // A page may keep calling one tool, so like notices share a line.
    times =
      row.kind === "notice" && i !== pastGap && rows[i - 1]?.kind === "notice" && rows[i - 1]?.text === row.text
        ? times + 1
        : 1;
    if (times > 1) shown.pop();
    if (row.kind !== "end") show(row.key, [row], <Plain key={row.key} row={row} times={times} />);
    else {
      endOutputs();
      const isLast = row === rows.findLast((each) => each.kind !== "notice");
      shown.push(
        <Ending key={row.key} row={row} answer={answer} files={[...written].join("\0")} next={isLast && next} />,
      );
      [written, answer] = [new Set(), ""];
    }
  }
  endRun();
  endOutputs();
  return shown;
}

const Plain = memo(function Plain({ row, times }: { row: Row; times: number }) {
  const { text = "", citations, streaming } = row;
  const pill = useCallback(
    (number: number) =>
      streaming || citations?.[number - 1] ? <Pill number={number} citation={citations?.[number - 1]} /> : undefined,
    [citations, streaming],
  );
  if (row.card) return <Decided card={row.card} decision={row.decision} withdrawn={!!row.withdrawn} />;
  if (row.origin) return <Origin origin={row.origin} />;
  if (row.kind === "user") {
    const caption = row.steering ? "Steered the turn from here" : undefined;
    const message = <UserMessage text={text} sources={row.sources} caption={caption} />;
    return row.steering || row.imported ? message : <Editable row={row}>{message}</Editable>;
  }
  if (row.kind === "compaction")
    return (
      <Fold
        line={
          <>
            <Shrink />
            {text}
          </>
        }
      >
        <p className="mb-2 text-muted">
          The model keeps your words, its plan, the sources and its latest steps
          {row.summary ? ", with this summary:" : "."}
        </p>
        {row.summary && <p className="wrap-anywhere whitespace-pre-wrap">{row.summary}</p>}
      </Fold>
    );
  if (row.kind === "assistant") {
    const thinking = row.streaming && !text;
    return (
      <div className="flex flex-col gap-1">
        {row.reasoning && (
          <Fold
            line={
              <>
                <Brain className={thinking ? "animate-pulse" : undefined} />
                {thinking ? "Thinking…" : "Reasoning"}
              </>
            }
          >
            <p className="wrap-anywhere whitespace-pre-wrap text-muted">{row.reasoning.trim()}</p>
          </Fold>
        )}
        {text && (
          <Marks value={pill}>
            <Markdown text={text} streaming={row.streaming} />
          </Marks>
        )}
      </div>
    );
  }
  return (
    <p className="flex gap-2 wrap-anywhere text-muted *:first:mt-0.5">
      {row.kind === "retry" ? <RefreshCw className="text-warn" /> : <Info />}
      <span>
        <Sentence text={text} />
        {times > 1 && ` (${plural(times, "time")})`}
      </span>
    </p>
  );
});

const longMessage = 1500;

export function UserMessage({
  text,
  sources,
  caption,
}: {
  text: string;
  sources?: Wire["Source"][];
  caption?: string;
}) {
  const [whole, setWhole] = useState(text.length <= longMessage);
  return (
    <div className="flex flex-col items-end gap-1 not-first:mt-2">
      {sources && <SourceChips sources={sources} />}
      <div
        dir="auto"
        className="max-w-[85%] rounded-2xl bg-hover px-4 py-2.5 text-[0.9375rem] leading-relaxed wrap-anywhere whitespace-pre-wrap"
      >
        {whole ? text : `${text.slice(0, longMessage / 2)}…`}
      </div>
      {!whole && (
        <Button small look="quiet" onClick={() => setWhole(true)}>
          Show all
        </Button>
      )}
      {caption && (
        <p className="flex items-center gap-1 text-xs text-muted">
          <CornerDownRight className="size-3" />
          {caption}
        </p>
      )}
    </div>
  );
}

const shownFiles = 6;

const Ending = memo(function Ending({
  row,
  answer,
  files,
  next,
}: {
  row: Row;
  answer: string;
  files: string;
  next: ReactNode;
}) {
  const paths = files ? files.split("\0") : [];
  return (
    <div className="-mt-1.5 flex flex-col gap-2">
      {row.outcome === "failed" && (
        <Notice tone="danger" title="The turn failed">
          <Sentence text={row.text ?? ""} />
          {next && <div className="mt-2.5 flex flex-wrap gap-2">{next}</div>}
        </Notice>
      )}
      <div className="flex flex-wrap items-center gap-1.5 text-muted empty:hidden">
        {row.outcome === "stopped" && <span className="mr-1">Stopped</span>}
        {row.outcome === "stopped" && next}
        {row.outcome === "answered" && (answer.trim() ? <Copy text={answer} what="answer" /> : "Finished")}
        <TurnActions row={row} />
        {paths.slice(0, shownFiles).map((path) => (
          <Opener key={path} file={path} />
        ))}
        {paths.length > shownFiles && (
          <span className="text-[0.8125rem]">and {plural(paths.length - shownFiles, "more file")}</span>
        )}
        {row.changed && <Undo calls={row.changed} label={(left) => `Undo ${plural(left, "change")}`} />}
        {row.usage && <span className="ml-auto text-xs tabular-nums">{inBrief(row.usage)}</span>}
      </div>
    </div>
  );
});
