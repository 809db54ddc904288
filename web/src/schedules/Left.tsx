import { FileText } from "lucide-react";
import { Link } from "wouter";
import type { Wire } from "../api/types";
import { Markdown, Marks } from "../markdown/Markdown";
import { addressOf } from "../outputs/file";
import { baseName } from "../ui/text";

const shownOutputs = 6;

/** Citations open from the run's chat. */
const noMark = () => "";

/** What a run left: the start of its answer, and its outputs. */
export const Left = ({ run }: { run: Wire["Notice"] }) => (
  <>
    {run.answer && (
      <div className="line-clamp-3 text-muted *:text-sm!">
        <Marks value={noMark}>
          <Markdown text={run.answer} />
        </Marks>
      </div>
    )}
    <div className="flex flex-wrap gap-2 empty:hidden">
      {run.outputs.slice(0, shownOutputs).map((path) => (
        <Link
          key={path}
          href={addressOf(run.chat ?? "", path)}
          className="flex h-7 max-w-64 items-center gap-1.5 rounded-lg border px-2 hover:bg-hover"
        >
          <FileText className="text-accent" />
          <span className="truncate">{baseName(path)}</span>
        </Link>
      ))}
    </div>
  </>
);
