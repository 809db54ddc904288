import { api, body } from "../api/client";
import { useForm } from "../api/queries";
import { useArmed } from "../cards/Frame";
import { Visible } from "../cards/Visible";
import { Page } from "../frame/Page";
import { nameOf, useAccount } from "../team/account";
import { Button } from "../ui/Button";
import { Actions } from "../ui/Dialog";
import { Failure } from "../ui/Notice";
import { Catalogue } from "./Catalogue";

/** Where a person's own Tidebreak sends their browser. The server checks the request, and says where the answer goes. */
export default function Authorize() {
  const user = useAccount()?.user;
  const armed = useArmed();
  const device = new URLSearchParams(location.search).get("device")?.slice(0, 80);
  const answer = useForm(async (allow: boolean) => {
    const { url } = await body(api.POST("/api/v1/gateway-authorizations", { body: { query: location.search, allow } }));
    location.replace(url);
  });
  return (
    <Page title="Sign in your own Tidebreak">
      <section
        aria-label="Consent"
        data-one-click
        className="mx-auto flex max-w-xl flex-col gap-4 rounded-2xl border border-edge bg-raised p-5 shadow-card"
      >
        <div className="wrap-anywhere">
          <h2 className="text-base font-semibold">
            Let Tidebreak on <Visible text={device || "this computer"} /> use the gateway?
          </h2>
          <p className="text-muted">
            It would act as {user ? user.email || nameOf(user) : "you"}, with whatever you are granted, now or later.
          </p>
        </div>
        <Catalogue />
        <p className="text-[0.8125rem] text-muted">
          It can't read your chats, apps or secrets here. Admins see what it uses, but not what is said. It lasts up to
          30 days, or until you revoke it under Settings → Account. Allow it only if you have just asked for this in
          your own Tidebreak.
        </p>
        <Failure error={answer.error} />
        <Actions>
          <Button onClick={() => answer.mutate(false)}>Decline</Button>
          <Button
            look="primary"
            aria-disabled={!armed}
            busy={answer.isPending}
            onClick={() => armed && answer.mutate(true)}
          >
            Allow
          </Button>
        </Actions>
      </section>
    </Page>
  );
}
