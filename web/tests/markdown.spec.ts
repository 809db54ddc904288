import { expect, test } from "@playwright/test";
import fc from "fast-check";
import { growingLexer } from "../src/markdown/blocks";

const pieces = [
  "word",
  " ",
  "\n",
  "\n\n",
  "\r\n",
  "# ",
  "- ",
  "1. ",
  "  ",
  "    ",
  "> ",
  "```",
  "| a |\n|---|",
  "| b |",
  "---",
  "**",
  "`",
  "<div>",
];

const blocks = (tokens) => tokens.filter((token) => token.type !== "space");

test("Markdown lexes the same in pieces as whole", () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: "max" }), (chosen) => {
      const lex = growingLexer();
      const text = chosen.join("");
      for (let end = 1; end < text.length; end++) lex(text.slice(0, end));
      expect(blocks(lex(text))).toEqual(blocks(growingLexer()(text)));
    }),
    { seed: 1, numRuns: 3000 },
  );
});
