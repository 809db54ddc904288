import type { RootContent } from "hast";
import { type ReactNode, startTransition, useEffect, useState } from "react";
import { Copy } from "../ui/Copy";
import { Scroller } from "../ui/Scroller";

/** Laying out more coloured text than this at once would hold up the page. */
const maxHighlighted = 20_000;

let worker: Worker | undefined;

export function useHighlighted(text: string, language: string | undefined): ReactNode {
  const [done, setDone] = useState<{ text: string; nodes: ReactNode }>();
  useEffect(() => {
    if (!language || text.length > maxHighlighted) return;
    worker ??= new Worker(new URL("./highlighter.ts", import.meta.url), { type: "module" });
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }: MessageEvent<RootContent[] | null>) =>
      data && startTransition(() => setDone({ text, nodes: spans(data) }));
    worker.postMessage({ text, language: language.toLowerCase() }, [port2]);
    return () => port1.close();
  }, [text, language]);
  return done?.text === text ? done.nodes : text;
}

function spans(nodes: RootContent[]): ReactNode {
  return nodes.map((node, i) =>
    node.type === "element" ? (
      <span key={i} className={String(node.properties.className).replaceAll(",", " ")}>
        {spans(node.children)}
      </span>
    ) : (
      "value" in node && node.value
    ),
  );
}

export function Code({ text, language, growing }: { text: string; language?: string; growing?: boolean }) {
  const highlighted = useHighlighted(text, growing ? undefined : language);
  return (
    <div className="rounded-lg border bg-sunken">
      <div className="flex items-center justify-between border-b py-0.5 pr-1 pl-3.5 text-xs text-muted">
        <span className="truncate">{language || "text"}</span>
        <Copy text={text} what="code" />
      </div>
      <Scroller label="Code">
        <pre className="w-fit px-3.5 py-3 text-[0.8125rem] leading-relaxed">
          <code>{highlighted}</code>
        </pre>
      </Scroller>
    </div>
  );
}
