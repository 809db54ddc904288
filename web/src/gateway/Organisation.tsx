import { useState } from "react";
import { api, body } from "../api/client";
import { useAction, useForm, useList } from "../api/queries";
import { Entry, Section } from "../settings/Section";
import { useAccount } from "../team/account";
import { Button } from "../ui/Button";
import { Field, Form } from "../ui/Form";
import { Failure, Notice, Sentence } from "../ui/Notice";
import { SigningIn } from "../ui/SigningIn";
import { when } from "../ui/text";
import { Catalogue } from "./Catalogue";

export default function Organisation() {
  const account = useAccount();
  const { data: link, error } = useList("gateway link", () => api.GET("/api/v1/gateway-link"));
  // Apart, since a server that is away may take long to say so.
  const asked = useList("gateway answer", () => api.GET("/api/v1/gateway-link", { params: { query: { ask: true } } }));
  const signOut = useAction(() => api.DELETE("/api/v1/gateway-link"));
  if (!account || !link) return <Failure error={error} />;
  const fault = link.problem ?? asked.data?.away;
  const signedIn = link.url && !link.problem;
  return (
    <>
      {!account.team && (
        <Section
          title="Your organisation's server"
          about="Use the models and connected apps that it grants you. Their keys stay there, and your chats and files stay here, apart from what you send to its models and apps."
        >
          {link.url && (
            <div className="listing">
              <Entry
                title={link.url}
                detail={link.expires && signedIn ? `${link.account} · until ${when(link.expires)}` : link.account}
              >
                <Button small busy={signOut.isPending} onClick={() => signOut.mutate()}>
                  Sign out
                </Button>
              </Entry>
            </div>
          )}
          {fault && (
            <Notice tone="warn">
              <Sentence text={fault} />
            </Notice>
          )}
          {!signedIn && <SignIn last={link.url} />}
        </Section>
      )}
      {(account.team || signedIn) && (
        <Section title="Granted to you" about="The models are in the picker. Ask for an app to use the operations.">
          <Catalogue />
        </Section>
      )}
    </>
  );
}

function SignIn({ last = "" }: { last?: string | undefined }) {
  const [url, setUrl] = useState(last);
  const finish = useForm(() => api.GET("/api/v1/gateway-link/sign-in"));
  const begin = useForm(async () => {
    const page = await body(api.POST("/api/v1/gateway-link/sign-in", { body: { url } }));
    window.open(page.url, "_blank", "noreferrer");
    finish.mutate();
    return page.url;
  });
  return (
    <>
      <Form onSubmit={() => begin.mutate()}>
        <Field label="Address" placeholder="https://tidebreak.example.com" required value={url} onChange={setUrl} />
        <Failure error={begin.error ?? finish.error} />
        <Button type="submit" look="primary" className="self-start" busy={begin.isPending}>
          Sign in
        </Button>
      </Form>
      {finish.isPending && begin.data && <SigningIn key={begin.data} page={begin.data} />}
    </>
  );
}
