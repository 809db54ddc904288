const hidden = /((?![\n\t ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}])/u;

/** Text that the user consents to, with whatever would show as nothing, or reorder it, spelled out. */
export const Visible = ({ text }: { text: string }) =>
  text.split(hidden).map((part, i) =>
    i % 2 ? (
      <span
        key={i}
        title="An invisible character"
        className="mx-px rounded bg-warn-soft px-0.5 font-mono text-[0.85em] text-warn"
      >
        {part === "\r" ? "CR" : codeOf(part)}
      </span>
    ) : (
      part
    ),
  );

const codeOf = (character: string) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;

/** For prose, where emoji need their joiners: spells out only what reorders text, or smuggles more in. */
export const plainly = (text: string) =>
  text.replace(/[\u202a-\u202e\u2066-\u2069\u200b\u{e0000}-\u{e007f}]/gu, (character) => `⟨${codeOf(character)}⟩`);
