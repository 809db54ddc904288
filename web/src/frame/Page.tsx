import { Menu } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { useInboxCount } from "../inbox/runs";
import { Button } from "../ui/Button";
import { observable } from "../ui/stored";

/** Whether the sidebar is drawn out, on a narrow screen. */
export const drawerOpen = observable(false);

interface Props {
  title: string;
  /** The page speaks for itself, so its title is only for the tab and for screen readers. */
  quiet?: boolean;
  children?: ReactNode;
}

export function Header({ title, quiet, children }: Props) {
  const waiting = useInboxCount();
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ""}${title ? `${title} · ` : ""}Tidebreak`;
  }, [title, waiting]);
  return (
    <div className={`flex h-12 shrink-0 items-center gap-2 px-2 md:pl-5 ${quiet ? "" : "border-b"}`}>
      <div className="relative md:hidden">
        <Button look="quiet" icon={Menu} label="Open the sidebar" onClick={() => drawerOpen.set(true)} />
        {!!waiting && <span className="absolute top-1 right-1 size-2 rounded-full bg-accent" />}
      </div>
      <h1 className={quiet ? "sr-only" : "flex-1 truncate font-medium"}>{title}</h1>
      {children}
    </div>
  );
}

export function Page({ children, ...header }: Props) {
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <Header {...header} />
      <div className="relative flex-1 overflow-y-auto [scrollbar-gutter:stable_both-edges]">
        <div className="column pt-5 pb-16">{children}</div>
      </div>
    </div>
  );
}
