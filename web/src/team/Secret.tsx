import { Button } from "../ui/Button";
import { Copy } from "../ui/Copy";
import { Actions, Dialog } from "../ui/Dialog";

interface Props {
  title: string;
  about: string;
  what: string;
  text: string;
  onClose(): void;
}

/** Shows a token or a link, the one time that it can be. */
export function Secret({ title, about, what, text, onClose }: Props) {
  return (
    <Dialog title={title} holdsWork onClose={onClose}>
      <p className="text-muted">{about}</p>
      <div className="flex items-center gap-2 rounded-lg border bg-sunken py-1.5 pr-1.5 pl-3">
        <code className="min-w-0 flex-1 wrap-anywhere select-all">{text}</code>
        <Copy text={text} what={what} />
      </div>
      <Actions>
        <Button look="primary" onClick={onClose}>
          Done
        </Button>
      </Actions>
    </Dialog>
  );
}
