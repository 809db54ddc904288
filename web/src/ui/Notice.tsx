import { CircleAlert, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

/** One of the server's sentences, which set commands between backticks. */
export const Sentence = ({ text }: { text: string }) =>
  text.split(/`([^`\n]+)`/).map((part, i) =>
    i % 2 ? (
      <code key={i} className="text-[0.9em]">
        {part}
      </code>
    ) : (
      part
    ),
  );

export function Notice({ tone, title, children }: { tone: "danger" | "warn"; title?: string; children: ReactNode }) {
  const [Icon, colours] =
    tone === "danger"
      ? [CircleAlert, "bg-danger-soft *:first:text-danger"]
      : [TriangleAlert, "bg-warn-soft *:first:text-warn"];
  return (
    <div className={`flex gap-2.5 rounded-xl px-3.5 py-3 ${colours}`}>
      <Icon className="mt-0.5" />
      <div className="min-w-0 flex-1 wrap-anywhere whitespace-pre-line">
        {title && <p className="font-medium">{title}</p>}
        {children}
      </div>
    </div>
  );
}

export const Failure = ({ error }: { error: Error | null | undefined }) =>
  error && (
    <div role="alert">
      <Notice tone="danger">
        <Sentence text={error.message} />
      </Notice>
    </div>
  );

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children: ReactNode }) {
  return (
    <div className="mx-auto flex max-w-sm flex-col items-center gap-2 px-4 py-[12dvh] text-center">
      <span className="mb-2 rounded-full bg-hover p-3.5 text-muted">
        <Icon className="size-5" />
      </span>
      <h2 className="text-base font-semibold">{title}</h2>
      <div className="text-muted">{children}</div>
    </div>
  );
}
