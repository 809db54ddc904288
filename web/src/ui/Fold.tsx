import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

interface Props {
  line: ReactNode;
  /** Controls that stand beside the line. */
  beside?: ReactNode;
  startOpen?: boolean;
  children: ReactNode;
}

/** One line that opens to more. */
export function Fold({ line, beside, startOpen = false, children }: Props) {
  const [open, setOpen] = useState(startOpen);
  return (
    <div className="min-w-0">
      <div className="flex items-center gap-1">
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className="flex min-h-7 min-w-0 items-center gap-2 rounded-md text-left text-muted hover:text-ink"
        >
          {line}
          <ChevronRight className={`size-3.5 transition-transform ${open ? "rotate-90" : ""}`} />
        </button>
        {beside}
      </div>
      {open && <div className="mt-1 mb-1.5 ml-[7px] border-l pl-4">{children}</div>}
    </div>
  );
}
