import { ImageOff } from "lucide-react";
import type { MarkedToken, Token, Tokens } from "marked";
import { createContext, memo, type ReactNode, use, useDeferredValue, useMemo, useState } from "react";
import { Scroller } from "../ui/Scroller";
import { growingLexer } from "./blocks";
import { Code } from "./Code";

/** Past this many characters, text is shown as it is, since parsing it would freeze the page. */
const maxLength = 300_000;

/** Draws the images and links that name files of ours. For any other address it returns nothing. */
export interface Local {
  image(href: string, alt: string): ReactNode;
  link(href: string, children: ReactNode): ReactNode;
}

/** Draws the mark [^N] of a citation. Without it, or where it returns nothing, the mark is text. */
export const Marks = createContext<((number: number) => ReactNode) | undefined>(undefined);

/** For a document, which has its footnotes at its end. */
export const footnoteMark = (number: number) => <sup>{number}</sup>;

export const LocalFiles = createContext<Local | undefined>(undefined);

/**
 * Shows Markdown from a model. Tokens become React elements and no string ever
 * becomes HTML, so it can't run script; and nothing is loaded from an address that it gives.
 */
export const Markdown = memo(function Markdown({ text: latest, streaming }: { text: string; streaming?: boolean }) {
  const text = useDeferredValue(latest);
  const [lex] = useState(growingLexer);
  const tokens = useMemo(() => {
    try {
      return text.length <= maxLength ? lex(text) : undefined;
    } catch {
      return undefined; // It nests too deep.
    }
  }, [lex, text]);
  if (!tokens) return <div className="prose whitespace-pre-wrap">{text}</div>;
  return (
    <div className="prose">
      {tokens.map((token, i) => (
        <Block key={i} token={token} growing={!!streaming && i === tokens.length - 1} />
      ))}
    </div>
  );
});

const Block = memo(
  ({ token, growing }: { token: Token; growing?: boolean }) => render(token as MarkedToken, growing),
  (before, after) =>
    before.token.raw === after.token.raw && before.growing === after.growing && looseness(before) === looseness(after),
);

const looseness = ({ token }: { token: Token }) => "loose" in token && token.loose;

const inside = (tokens: Token[] = []) => tokens.map((token, i) => <Block key={i} token={token} />);

function render(token: MarkedToken, growing?: boolean): ReactNode {
  switch (token.type) {
    case "paragraph":
      return <p dir="auto">{inside(token.tokens)}</p>;
    case "heading": {
      const Heading = (["h2", "h3", "h4", "h5"] as const)[token.depth - 1] ?? "h6";
      return <Heading dir="auto">{inside(token.tokens)}</Heading>;
    }
    case "blockquote":
      return <blockquote>{inside(token.tokens)}</blockquote>;
    case "list":
      return token.ordered ? <ol start={token.start || 0}>{inside(token.items)}</ol> : <ul>{inside(token.items)}</ul>;
    case "list_item":
      return <li className={token.task ? "list-none" : undefined}>{inside(token.tokens)}</li>;
    case "checkbox":
      return (
        <input
          type="checkbox"
          disabled
          checked={token.checked}
          aria-label={token.checked ? "Done" : "Not done"}
          className="mr-2 -ml-5"
        />
      );
    case "code":
      return <Code text={token.text} language={token.lang?.split(/\s/)[0]} growing={growing} />;
    case "table":
      return <Table table={token} />;
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "strong":
      return <strong>{inside(token.tokens)}</strong>;
    case "em":
      return <em>{inside(token.tokens)}</em>;
    case "del":
      return <del>{inside(token.tokens)}</del>;
    case "codespan":
      return <code>{token.text}</code>;
    case "link":
      return <Link href={token.href}>{inside(token.tokens)}</Link>;
    case "image":
      return <Image href={token.href} alt={token.text} />;
    case "html":
      if (/^<br ?\/?>$/i.test(token.raw)) return <br />;
      return token.block ? <p className="whitespace-pre-wrap">{token.raw.trimEnd()}</p> : token.raw;
    case "def":
      return <p className="text-xs text-muted">{token.raw}</p>;
    case "escape":
      return token.text;
    case "text":
      return token.tokens ? inside(token.tokens) : words(token);
    default:
      return null;
  }
}

/** Marks are found in the raw text, so that none can be spelled with entities. */
const words = ({ text, raw }: Tokens.Text) =>
  text.includes("[^")
    ? raw.split(/\[\^(\d+)\]/).map((part, i) => (i % 2 ? <Mark key={i} number={Number(part)} /> : decoded(part)))
    : decoded(text);

const decoded = (text: string) => text.replace(/&#?\w+;/g, decodeEntity);

const Mark = ({ number }: { number: number }) => use(Marks)?.(number) ?? `[^${number}]`;

const decodeEntity = (entity: string) =>
  new DOMParser().parseFromString(`<pre>.${entity}`, "text/html").body.textContent.slice(1);

const Image = ({ href, alt }: { href: string; alt: string }) =>
  use(LocalFiles)?.image(href, alt) ?? (
    <Link href={href}>
      <ImageOff className="mr-1 inline align-[-2px]" />
      {alt || "Image"} (not loaded)
    </Link>
  );

function Link({ href, children }: { href: string; children: ReactNode }) {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return use(LocalFiles)?.link(href, children) ?? children;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

function Table({ table }: { table: Tokens.Table }) {
  return (
    <Scroller label="Table" className="rounded-lg border">
      <table>
        <thead>
          <Cells cells={table.header} />
        </thead>
        <tbody>
          {table.rows.map((cells, i) => (
            <Cells key={i} cells={cells} />
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}

const Cells = memo(
  ({ cells }: { cells: Tokens.TableCell[] }) => (
    <tr>
      {cells.map((cell, i) => {
        const Cell = cell.header ? "th" : "td";
        return (
          <Cell key={i} style={{ textAlign: cell.align ?? undefined }}>
            {inside(cell.tokens)}
          </Cell>
        );
      })}
    </tr>
  ),
  (before, after) =>
    before.cells.length === after.cells.length &&
    before.cells.every((cell, i) => cell.text === after.cells[i]?.text && cell.align === after.cells[i].align),
);
