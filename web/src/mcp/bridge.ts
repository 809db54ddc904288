// The host's side of MCP Apps: JSON-RPC with a page that is not trusted.
import { currentTheme, type Post } from "../contained/Contained";
import { browserZone } from "../schedules/zone";

export class Refusal extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

export const fieldsOf = (value: unknown) => (typeof value === "object" ? (value ?? {}) : {}) as Record<string, unknown>;

export const textsOf = (content: unknown) =>
  [content]
    .flat()
    .map((block) => fieldsOf(block).text)
    .filter((text) => typeof text === "string")
    .join("\n\n");

/** Acts on one message, and replies if it is a request. */
export function respond(
  data: unknown,
  post: Post,
  answer: (method: string, params: Record<string, unknown>) => Promise<unknown>,
) {
  const { jsonrpc, id, method, params } = fieldsOf(data);
  if (jsonrpc !== "2.0" || typeof method !== "string") return;
  const reply = (outcome: object) => ["string", "number"].includes(typeof id) && post({ jsonrpc, id, ...outcome });
  answer(method, fieldsOf(params)).then(
    (result) => reply({ result }),
    (error: Error) =>
      reply({ error: { code: error instanceof Refusal ? error.code : -32000, message: error.message } }),
  );
}

/** The protocol's names for our colours. */
const colours = {
  "background-primary": "raised",
  "background-secondary": "sunken",
  "background-tertiary": "hover",
  "background-danger": "danger-soft",
  "background-warning": "warn-soft",
  "background-success": "added-soft",
  "background-info": "accent-soft",
  "text-primary": "ink",
  "text-secondary": "muted",
  "text-tertiary": "muted",
  "text-danger": "danger",
  "text-warning": "warn",
  "text-success": "added",
  "text-info": "accent",
  "border-primary": "edge",
  "border-secondary": "line",
  "ring-primary": "accent",
};

export function look() {
  // A variable's own value may be spelled with others that the page lacks, so each is resolved on an element.
  const probe = document.body.appendChild(document.createElement("span"));
  const variables = Object.entries(colours).map(([theirs, ours]) => {
    probe.style.color = `var(--color-${ours})`;
    return [`--color-${theirs}`, getComputedStyle(probe).color];
  });
  probe.remove();
  return { theme: currentTheme(), styles: { variables: Object.fromEntries(variables) } };
}

export const handshake = (maxHeight: number) => ({
  protocolVersion: "2026-01-26",
  hostInfo: { name: "Tidebreak", version: "1" },
  hostCapabilities: { openLinks: {}, downloadFile: {}, serverTools: {}, message: { text: {} } },
  hostContext: {
    ...look(),
    displayMode: "inline",
    availableDisplayModes: ["inline"],
    containerDimensions: { maxHeight },
    locale: navigator.language,
    timeZone: browserZone(),
    platform: "web",
  },
});
