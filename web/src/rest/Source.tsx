import { FileCheck2, FileUp } from "lucide-react";
import { useId } from "react";
import type { Wire } from "../api/types";
import { Button } from "../ui/Button";
import { base64 } from "../ui/blob";
import { Fold } from "../ui/Fold";
import { Field } from "../ui/Form";
import { plural } from "../ui/text";
import { bound, type Fields } from "./form";

/** One byte over the server's limit is enough for it to say so. */
const mostSent = 20 * 2 ** 20 + 1;

export function sourceOf(given: File | string): Promise<Wire["RESTSource"]> {
  if (typeof given === "string") return Promise.resolve({ url: given });
  return base64(given.slice(0, mostSent), given.name).then((document) => ({ document }));
}

const ways = [
  ["url", "URL"],
  ["file", "File"],
  ["outlines", "No document"],
] as const;

/** Where the operations come from. */
export function Source({ onFile, onSwitch, ...fields }: Fields & { onFile(file: File): void; onSwitch(): void }) {
  const { form, change } = fields;
  const group = useId();
  if (form.about) {
    return (
      <div className="flex items-start gap-3 rounded-xl border bg-sunken px-3.5 py-3">
        <FileCheck2 className="mt-0.5 text-accent" />
        <div className="min-w-0 flex-1 wrap-anywhere">
          <p className="font-medium">{form.about.title || "OpenAPI document"}</p>
          <p className="text-[0.8125rem] text-muted">{plural(form.about.operations, "operation")}</p>
          <Warnings about={form.about} />
        </div>
        <Button small onClick={() => change({ about: undefined, source: undefined })}>
          Replace
        </Button>
      </div>
    );
  }
  return (
    <>
      <fieldset aria-label="Its operations come from" className="flex flex-wrap gap-2">
        {ways.map(([from, name]) => (
          <label
            key={from}
            className="flex grow cursor-pointer items-center gap-2 rounded-lg border px-3 py-2 whitespace-nowrap has-checked:border-accent has-checked:bg-accent-soft"
          >
            <input
              type="radio"
              name={group}
              checked={form.from === from}
              onChange={() => {
                onSwitch();
                change({ from });
              }}
            />
            {name}
          </label>
        ))}
      </fieldset>
      {form.from === "url" && (
        <Field
          label="Document URL"
          required
          autoFocus
          inputMode="url"
          placeholder="https://example.com/openapi.json"
          hint="OpenAPI 3 or Swagger 2, in JSON or YAML."
          {...bound(fields, "url")}
        />
      )}
      {form.from === "file" && (
        <label className="relative flex flex-col items-center gap-1 rounded-xl border border-dashed border-edge px-4 py-6 text-center outline-accent hover:bg-hover has-focus-visible:outline-2">
          <FileUp className="mb-1 size-5 text-muted" />
          <span className="font-medium">Choose a document, or drop it here</span>
          <span className="text-[0.8125rem] text-muted">OpenAPI 3 or Swagger 2, in JSON or YAML.</span>
          <input
            type="file"
            className="absolute inset-0 cursor-pointer opacity-0"
            onChange={({ target }) => {
              if (target.files?.[0]) onFile(target.files[0]);
              target.value = ""; // The same file can be chosen again once it is mended.
            }}
          />
        </label>
      )}
      {form.from === "outlines" && (
        <p className="text-[0.8125rem] text-muted">
          List its operations below. Or paste curl examples into a chat, without their keys, and ask the agent to draft
          the connected app.
        </p>
      )}
    </>
  );
}

export const Warnings = ({ about: { warnings } }: { about: Wire["RESTAbout"] }) =>
  warnings && (
    <div className="text-[0.8125rem]">
      <Fold line={plural(warnings.length, "warning")}>
        <ul className="flex flex-col gap-1 wrap-anywhere text-muted">
          {warnings.map((warning) => (
            <li key={warning}>{warning}</li>
          ))}
        </ul>
      </Fold>
    </div>
  );
