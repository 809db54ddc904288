import { ArrowUpRight, Inbox as InboxIcon } from "lucide-react";
import { Suspense, useState } from "react";
import { Link } from "wouter";
import { useInbox, useWaiting } from "../api/queries";
import { Cards } from "../cards/Cards";
import { Page } from "../frame/Page";
import { Button } from "../ui/Button";
import { lazy } from "../ui/lazy";
import { Empty, Failure } from "../ui/Notice";
import { chatTitle, plural, when } from "../ui/text";
import { useNotices } from "./runs";

const Notices = lazy(() => import("../schedules/Notices"));

const chatsInPage = 20;

export function Inbox() {
  const notices = useNotices().data;
  const [limit, setLimit] = useState(chatsInPage);
  const { data: cards, error } = useInbox(limit);
  const more = (useWaiting().data?.length ?? 0) - limit;
  // The oldest first, so that a card that arrives never slides under the pointer in place of one that was read.
  const chats = [...Map.groupBy(cards ?? [], (card) => card.chat)].reverse();
  return (
    <Page title="Inbox">
      <Failure error={error} />
      {cards?.length === 0 && notices?.length === 0 && (
        <Empty icon={InboxIcon} title="Nothing is waiting">
          Approvals, questions and plans from every chat wait here until you answer them. Scheduled runs report here
          too.
        </Empty>
      )}
      <div className="flex flex-col gap-8">
        {chats.map(([chat, waiting]) => (
          <article key={chat} className="flex flex-col gap-2.5">
            <div className="flex items-baseline justify-between gap-4 px-1">
              <Link href={`/chats/${chat}`} className="flex min-w-0 items-center gap-1 font-medium hover:underline">
                <span className="truncate">{chatTitle(waiting[0]?.chat_title ?? "")}</span>
                {waiting[0]?.parent_title && (
                  <span className="truncate font-normal text-muted">· an agent of {waiting[0].parent_title}</span>
                )}
                <ArrowUpRight className="text-muted" />
              </Link>
              <span className="text-xs whitespace-nowrap text-muted">{waiting[0] && when(waiting[0].since)}</span>
            </div>
            <Cards cards={waiting} />
          </article>
        ))}
        {more > 0 && (
          <Button className="self-center" onClick={() => setLimit(limit + chatsInPage)}>
            {plural(more, "more chat")}
          </Button>
        )}
        <Suspense>{!!notices?.length && <Notices notices={notices} />}</Suspense>
      </div>
    </Page>
  );
}
