import { Maximize2, Users } from "lucide-react";
import { useLocation } from "wouter";
import { Problem } from "../api/client";
import { Aside } from "../frame/Aside";
import { Button } from "../ui/Button";
import { Failure } from "../ui/Notice";
import { useApp } from "./queries";
import { Stage } from "./Stage";

/** An app beside a chat. */
export default function Preview({ chat, id }: { chat: string; id: string }) {
  const [path, navigate] = useLocation();
  const { data: app, error } = useApp(id);
  const close = () => navigate(path);
  const failed = error instanceof Problem && error.status;
  return (
    <Aside
      title={app?.name ?? "App"}
      width="lg:max-w-[55%] lg:flex-[1.2]"
      quiet
      onClose={close}
      actions={
        <>
          <Button look="quiet" icon={Users} label="Share" onClick={() => navigate(`/apps/${id}?share`)} />
          <Button look="quiet" icon={Maximize2} label="Open in Apps" onClick={() => navigate(`/apps/${id}`)} />
        </>
      }
    >
      {failed ? (
        <div className="p-5">
          <Failure error={error} />
        </div>
      ) : (
        app && <Stage app={app} chat={chat} onDecline={close} />
      )}
    </Aside>
  );
}
