// All of this folder that the first load carries.
import { useQuery } from "@tanstack/react-query";
import { Library, ScrollText, TriangleAlert } from "lucide-react";
import { Suspense, useState } from "react";
import { Link } from "wouter";
import { api, body, inChat } from "../api/client";
import { useProjects } from "../api/queries";
import type { Chat } from "../api/types";
import { Button } from "../ui/Button";
import { lazy } from "../ui/lazy";

const InForce = lazy(() => import("./InForce"));

export function ProjectChip({ id, className = "" }: { id: string | null | undefined; className?: string }) {
  const project = useProjects().data?.find((each) => each.id === id);
  return (
    project && (
      <Link
        href={`/projects/${project.id}`}
        className={`flex h-7 max-w-56 items-center gap-1.5 rounded-full bg-hover px-2.5 text-[0.8125rem] text-muted hover:text-ink ${className}`}
      >
        <Library className="size-3.5" />
        <span className="sr-only">In the project</span>
        <span className="truncate">{project.name}</span>
      </Link>
    )
  );
}

/** For the chat's header, once it has instructions or skills. */
export function InstructionsButton({ chat }: { chat: Chat }) {
  const [open, setOpen] = useState(false);
  const { data: guides, refetch } = useQuery({
    queryKey: ["instructions", chat.id, chat.status, chat.project, chat.folders],
    queryFn: () => body(api.GET("/api/v1/chats/{chat}/instructions", inChat(chat.id))),
    placeholderData: (last) => last,
  });
  if (!guides?.length) return null;
  const faulty = guides.some((guide) => guide.problem);
  const show = () => {
    setOpen(true);
    void refetch(); // Nothing announces a change to a file.
  };
  return (
    <>
      <Button small look="quiet" icon={ScrollText} onClick={show}>
        <span className="max-sm:sr-only">Instructions</span>
        {faulty && <TriangleAlert role="img" aria-label="Some are not in force" className="size-3.5 text-warn" />}
      </Button>
      <Suspense>{open && <InForce chat={chat} guides={guides} onClose={() => setOpen(false)} />}</Suspense>
    </>
  );
}
