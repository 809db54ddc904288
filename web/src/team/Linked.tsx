import { followLink, type Link } from "../api/client";
import { useForm } from "../api/queries";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { Doorstep } from "../welcome/SignedOut";

/** Asks before a link puts this browser in an account, and keeps a link that the server could not take. */
export default function Linked({ link, onChange }: { link: Link; onChange(link?: Link): void }) {
  const follow = useForm(async () => onChange(await followLink(link.code, !link.account)));
  return (
    <Doorstep title={link.account ? "Sign in with this link?" : "The link could not be checked"}>
      {link.account ? (
        <p className="text-[0.9375rem] text-muted">
          It signs this browser in as <strong className="text-ink wrap-anywhere">{link.account}</strong>
          {link.instead && `, instead of ${link.instead}`}. Go on only if that account is yours: its owner sees all that
          you type and upload.
        </p>
      ) : (
        <Notice tone="warn">{link.failure}</Notice>
      )}
      <div className="my-2 flex gap-2">
        <Button onClick={() => onChange()}>Cancel</Button>
        <Button look="primary" busy={follow.isPending} onClick={() => follow.mutate()}>
          {link.account ? "It is mine" : "Try again"}
        </Button>
      </div>
    </Doorstep>
  );
}
