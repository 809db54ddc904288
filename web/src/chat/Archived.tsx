import { Archive } from "lucide-react";
import { Link } from "wouter";
import { useChats } from "../api/queries";
import { Page } from "../frame/Page";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Notice";
import { chatTitle, when } from "../ui/text";
import { ChatMenu } from "./ChatMenu";

export function Archived() {
  const { data: chats, hasNextPage, fetchNextPage } = useChats(true);
  return (
    <Page title="Archived chats">
      {chats?.length === 0 && (
        <Empty icon={Archive} title="Nothing is archived">
          Archive a chat from its menu to take it off the sidebar and keep it.
        </Empty>
      )}
      <ul className="listing empty:hidden">
        {chats?.map((chat) => (
          <li key={chat.id} className="flex items-center gap-3">
            <Link href={`/chats/${chat.id}`} className="flex-1 truncate font-medium hover:underline">
              {chatTitle(chat.title)}
            </Link>
            <span className="text-[0.8125rem] text-muted max-sm:hidden">{when(chat.updated)}</span>
            <ChatMenu chat={chat} />
          </li>
        ))}
      </ul>
      {hasNextPage && (
        <Button className="mt-3" onClick={() => fetchNextPage()}>
          Show more
        </Button>
      )}
    </Page>
  );
}
