import { Folder as FolderIcon, X } from "lucide-react";
import type { Folder } from "../api/types";
import { Button } from "../ui/Button";
import { baseName } from "../ui/text";

interface Props {
  folders: Folder[];
  /** A project's, which can be disconnected only there. */
  shared?: Folder[];
  className?: string;
  onDisconnect(path: string): void;
}

export function FolderChips({ folders, shared = [], className = "", onDisconnect }: Props) {
  const all = [...shared.filter(({ path }) => !folders.some((own) => own.path === path)), ...folders];
  if (all.length === 0) return null;
  return (
    <ul aria-label="Connected folders" className={`flex min-w-0 flex-wrap gap-1.5 ${className}`}>
      {all.map((folder) => (
        <li
          key={folder.path}
          title={folder.path}
          className="flex max-w-full items-center gap-1.5 rounded-lg bg-hover pl-2 text-[0.8125rem]"
        >
          <FolderIcon className="size-3.5 text-muted" />
          <span className="truncate">{baseName(folder.path)}</span>
          {!folder.writable && <span className="whitespace-nowrap text-muted">read only</span>}
          {shared.includes(folder) ? (
            <span className="py-1 pr-2 whitespace-nowrap text-muted">from the project</span>
          ) : (
            <Button
              small
              look="quiet"
              icon={X}
              label={`Disconnect ${baseName(folder.path)}`}
              className="-ml-1 *:size-3.5"
              onClick={() => onDisconnect(folder.path)}
            />
          )}
        </li>
      ))}
    </ul>
  );
}
