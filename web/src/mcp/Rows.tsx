import { Plus, X } from "lucide-react";
import { Button } from "../ui/Button";

export interface Row {
  name: string;
  value: string;
}

interface Props {
  label: string;
  /** What one row is called. */
  noun: string;
  hint?: string;
  rows: Row[];
  onChange(rows: Row[]): void;
  /** Makes rows pairs with a secret value, and lists the names whose values are stored. */
  stored?: string[];
  max?: number;
}

/** A list of text, or of names with sealed values, that is edited by row. */
export function Rows({ label, noun, hint, rows, onChange, stored, max }: Props) {
  return (
    <fieldset className="flex min-w-0 flex-col items-start gap-1.5">
      <legend className="mb-1 font-medium">{label}</legend>
      {hint && <p className="text-[0.8125rem] text-muted">{hint}</p>}
      {rows.map((row, i) => (
        <div key={i} className="flex w-full items-center gap-1.5">
          <input
            aria-label={`${noun} ${i + 1}`}
            placeholder={stored && "Name"}
            className="field font-mono text-[0.8125rem]"
            spellCheck={false}
            // A row that has just been added takes the focus.
            ref={(input) =>
              void (row.name === "" && document.activeElement?.getAttribute("data-adds") === label && input?.focus())
            }
            value={row.name}
            onChange={(event) => onChange(rows.with(i, { ...row, name: event.target.value }))}
          />
          {stored && (
            <input
              type="password"
              autoComplete="new-password"
              aria-label={`Value of ${noun.toLowerCase()} ${i + 1}`}
              placeholder={stored.includes(row.name) ? "Set" : "Value"}
              className="field"
              value={row.value}
              onChange={(event) => onChange(rows.with(i, { ...row, value: event.target.value }))}
            />
          )}
          <Button
            look="quiet"
            icon={X}
            label={`Remove ${noun.toLowerCase()} ${i + 1}`}
            onClick={() => onChange(rows.toSpliced(i, 1))}
          />
        </div>
      ))}
      <Button
        small
        look="quiet"
        icon={Plus}
        data-adds={label}
        className="-ml-2"
        disabled={rows.length === max}
        onClick={() => onChange([...rows, { name: "", value: "" }])}
      >
        Add {noun.toLowerCase()}
      </Button>
    </fieldset>
  );
}
