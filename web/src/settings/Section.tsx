import type { ReactNode } from "react";

export function Section({
  title,
  about,
  action,
  children,
}: {
  title: string;
  about?: string;
  action?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <section className="flex flex-col gap-3">
      <div className="flex items-start justify-between gap-4">
        <div>
          <h2 className="text-[0.9375rem] font-semibold">{title}</h2>
          {about && <p className="mt-0.5 text-muted">{about}</p>}
        </div>
        <div className="shrink-0">{action}</div>
      </div>
      {children}
    </section>
  );
}

export const None = ({ children }: { children: ReactNode }) => (
  <p className="rounded-xl border border-dashed border-edge px-4 py-5 text-center text-muted">{children}</p>
);

/** A line of a listing: what it is, a detail, and what can be done about it. */
export function Entry({ title, detail, children }: { title: ReactNode; detail: ReactNode; children?: ReactNode }) {
  return (
    <div className="flex flex-wrap items-center justify-end gap-2">
      <div className="min-w-0 flex-1 basis-44 wrap-anywhere">
        <div className="font-medium">{title}</div>
        <div className="text-[0.8125rem] text-muted">{detail}</div>
      </div>
      {children}
    </div>
  );
}
