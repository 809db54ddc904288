import { Lexer, type Token } from "marked";

/** Lexes Markdown that grows at its end, doing only its last blocks again. */
export function growingLexer() {
  let settled: Token[] = [];
  let settledText = "";
  return (source: string): Token[] => {
    const text = source.replace(/\r\n?/g, "\n");
    if (!text.startsWith(settledText)) [settled, settledText] = [[], ""];
    const fresh = new Lexer({ gfm: true, breaks: true }).lex(text.slice(settledText.length));
    const all = [...settled, ...fresh];
    // What comes next can still join the last block to the one before, as a list's item does.
    // So all settles that lies before the second last blank line.
    const gaps = fresh.flatMap((token, i) => (token.type === "space" && token.raw.includes("\n\n") ? [i] : []));
    const done = fresh.slice(0, (gaps.at(-2) ?? -1) + 1);
    const doneText = done.map((token) => token.raw).join("");
    // A link's definition serves the blocks after it, so nothing settles from there on.
    if (text.startsWith(doneText, settledText.length) && !done.some((token) => token.type === "def")) {
      settled = [...settled, ...done];
      settledText += doneText;
    }
    return all;
  };
}
