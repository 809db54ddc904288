import { Undo2 } from "lucide-react";
import { createContext, use } from "react";
import { api, body, inChat } from "../api/client";
import { useAction } from "../api/queries";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Dialog";

/** What rows need to know of their chat. It changes rarely, so they are rarely drawn again. */
export const ChatScope = createContext({ id: "", undone: [] as string[], inherited: "", isJob: false });

export function Undo({ calls, label }: { calls: string[]; label(left: number): string }) {
  const { id, undone, inherited } = use(ChatScope);
  const left = calls.filter((call) => !undone.includes(call));
  const undo = useAction((anyway: boolean) =>
    body(api.POST("/api/v1/chats/{chat}/undo", { ...inChat(id), body: { calls: left, anyway } })),
  );
  if (calls.every((call) => call <= inherited)) return null;
  if (left.length === 0) return <span className="px-2 text-[0.8125rem] text-muted">Undone</span>;
  return (
    <>
      <Button small look="quiet" icon={Undo2} busy={undo.isPending} onClick={() => undo.mutate(false)}>
        {label(left.length)}
      </Button>
      {undo.data?.undone.length === 0 && (
        <Confirm
          title="Something has changed since"
          action="Undo anyway"
          onConfirm={() => undo.mutate(true)}
          onClose={undo.reset}
        >
          <ul className="flex flex-col gap-2">
            {undo.data.warnings.map((warning, i) => (
              <li key={i}>{warning}</li>
            ))}
          </ul>
        </Confirm>
      )}
    </>
  );
}
