import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { Problem, token } from "../api/client";
import { useForm } from "../api/queries";
import { desktop } from "../desktop/shell";
import { Button, Spinner } from "../ui/Button";
import { Failure, Notice } from "../ui/Notice";
import { Doorstep, SignedOut, SwitchMachine } from "../welcome/SignedOut";

async function request<T>(step: string, sent?: object): Promise<T> {
  const response = await fetch(`/sign-in/${step}`, sent && { method: "POST", body: JSON.stringify(sent) }).catch(() => {
    throw new Problem("Tidebreak isn't answering. Try again shortly.");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Problem(answer.detail ?? response.statusText, response.status);
  return answer;
}

/** What this tab keeps while it is at the identity provider. The server finishes a sign-in only with the proof. */
interface Visit {
  proof: string;
  next: string;
}

const visitKey = "tidebreak:visit";
const lastVisit = (): Visit => JSON.parse(sessionStorage.getItem(visitKey) ?? "null") ?? { proof: "", next: "/" };

async function leave(next: string) {
  const { url, proof } = await request<{ url: string; proof: string }>("begin", {});
  sessionStorage.setItem(visitKey, JSON.stringify({ proof, next }));
  location.assign(url);
}

/** What a browser without a token sees. */
export default function SignIn({ linkWasUsed }: { linkWasUsed: boolean }) {
  const ways = useQuery({ queryKey: ["ways"], queryFn: () => request<{ team: boolean; oidc: boolean }>("ways") });
  const begin = useForm(() => leave(location.pathname + location.search + location.hash));
  if (ways.isPending) return null;
  if (!ways.data?.team) return <SignedOut linkWasUsed={linkWasUsed} />;
  // The desktop app's window shows no other site's pages.
  const here = ways.data.oidc && !desktop;
  return (
    <Doorstep title="Sign in to Tidebreak">
      <p className="text-[0.9375rem] text-muted">
        {here
          ? "Use your organisation's account."
          : ways.data.oidc
            ? "Sign in with a browser, and make a link under Settings → Account. Paste it under Machine → Attach to Another."
            : "Ask whoever runs this server for a sign-in link. They make one with:"}
      </p>
      {!ways.data.oidc && (
        <code className="my-2 rounded-lg border bg-sunken px-5 py-2.5">tidebreak user link EMAIL</code>
      )}
      {here && (
        <Button look="primary" className="my-2 h-9! px-6!" busy={begin.isPending} onClick={() => begin.mutate()}>
          Sign in
        </Button>
      )}
      {linkWasUsed && <Notice tone="warn">That link has been used, or has expired.</Notice>}
      <Failure error={begin.error} />
      <SwitchMachine />
    </Doorstep>
  );
}

/** Where the identity provider sends the browser back to. */
export function Return() {
  const again = useForm(() => leave(lastVisit().next));
  const { mutate: finish, error } = useForm(async () => {
    const [{ proof, next }, query] = [lastVisit(), location.search.slice(1)];
    history.replaceState(null, "", location.pathname);
    token.set((await request<{ token: string }>("finish", { query, proof })).token);
    sessionStorage.removeItem(visitKey);
    location.replace(location.origin + next); // Alone, a path such as //elsewhere would name another site.
  });
  useEffect(() => finish(), [finish]);
  return (
    <Doorstep title={error ? "You are not signed in" : "Signing you in…"}>
      {error ? (
        <>
          <div className="text-left">
            <Failure error={again.error ?? error} />
          </div>
          <Button look="primary" className="my-2" busy={again.isPending} onClick={() => again.mutate()}>
            Try again
          </Button>
        </>
      ) : (
        <Spinner />
      )}
    </Doorstep>
  );
}
