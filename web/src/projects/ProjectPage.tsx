import { Ellipsis, Library, Pencil, SquarePen, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { api } from "../api/client";
import { useAction, useChats, useProjects } from "../api/queries";
import { ChatMenu } from "../chat/ChatMenu";
import { Header, Page } from "../frame/Page";
import { None, Section } from "../settings/Section";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import { Menu, MenuItem } from "../ui/Menu";
import { Empty, Failure } from "../ui/Notice";
import { forget } from "../ui/stored";
import { chatTitle, when } from "../ui/text";
import { InstructionsEditor } from "./Editor";
import { Naming } from "./Naming";
import { changeProject, Folders, Grants, inProject, Sources } from "./Shared";

export default function ProjectPage({ id }: { id: string }) {
  const [, navigate] = useLocation();
  const { data: projects, error } = useProjects();
  const project = projects?.find((each) => each.id === id);
  const [dialog, setDialog] = useState<"rename" | "delete">();
  const close = () => setDialog(undefined);
  const remove = useAction(async () => {
    await api.DELETE("/api/v1/projects/{project}", inProject(id));
    navigate("/projects", { replace: true });
    forget(id);
  });
  if (!project) {
    return (
      <Page title="Project">
        <Failure error={error} />
        {projects && (
          <Empty icon={Library} title="This project isn't here">
            It may have been deleted. Its chats are still in the sidebar.
          </Empty>
        )}
      </Page>
    );
  }
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <Header title={project.name}>
        <Menu align="end" trigger={<Button small look="quiet" icon={Ellipsis} label="Options for this project" />}>
          <MenuItem icon={Pencil} onSelect={() => setDialog("rename")}>
            Rename
          </MenuItem>
          <MenuItem icon={Trash2} onSelect={() => setDialog("delete")}>
            Delete
          </MenuItem>
        </Menu>
      </Header>
      <div className="relative flex-1 overflow-y-auto [scrollbar-gutter:stable_both-edges]">
        <div className="column flex flex-col gap-9 pt-6 pb-16">
          <Chats project={id} />
          <Section title="Instructions" about="Each of its chats follows these. They can't grant a permission.">
            <InstructionsEditor
              name={id}
              saved={project.instructions}
              example="What the project is for, who reads the results, and how they should look."
              onSave={(instructions) => changeProject(id, { instructions })}
            />
          </Section>
          <Sources project={project} />
          <Folders project={project} />
          <Grants project={project} />
        </div>
      </div>
      {dialog === "rename" && (
        <Naming name={project.name} onSave={(name) => changeProject(id, { name })} onClose={close} />
      )}
      {dialog === "delete" && (
        <Confirm
          title="Delete this project?"
          action="Delete"
          busy={remove.isPending}
          onConfirm={() => remove.mutate()}
          onClose={close}
        >
          The instructions, sources and grants of “{project.name}” go for good. Its chats stay, without its folders.
        </Confirm>
      )}
    </div>
  );
}

const atFirst = 6;

function Chats({ project }: { project: string }) {
  const [, navigate] = useLocation();
  const { data: chats, hasNextPage, fetchNextPage } = useChats(false, project);
  const [all, setAll] = useState(false);
  return (
    <Section
      title="Chats"
      action={
        <Button look="primary" icon={SquarePen} onClick={() => navigate(`/?project=${project}`)}>
          New chat
        </Button>
      }
    >
      {chats?.length === 0 && <None>No chats yet. Start one, or move one here from its menu.</None>}
      <ul aria-label="Chats" className="listing empty:hidden">
        {chats?.slice(0, all ? undefined : atFirst).map((chat) => (
          <li key={chat.id} className="flex items-center gap-3 py-2!">
            <Link href={`/chats/${chat.id}`} className="flex-1 truncate font-medium hover:underline">
              {chatTitle(chat.title)}
            </Link>
            <span className="text-xs whitespace-nowrap text-muted max-sm:hidden">{when(chat.updated)}</span>
            <ChatMenu chat={chat} />
          </li>
        ))}
      </ul>
      {(all ? hasNextPage : (chats?.length ?? 0) > atFirst) && (
        <Button small look="quiet" className="self-center" onClick={() => (all ? fetchNextPage() : setAll(true))}>
          Show more
        </Button>
      )}
    </Section>
  );
}
