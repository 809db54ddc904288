import { Link2, LogOut, Plus } from "lucide-react";
import { useState } from "react";
import { api, body, token } from "../api/client";
import { useAction, useForm } from "../api/queries";
import { Entry, Section } from "../settings/Section";
import { Button } from "../ui/Button";
import { Actions, Dialog } from "../ui/Dialog";
import { Field, Form, Select } from "../ui/Form";
import { Failure } from "../ui/Notice";
import { forgetUser, nameOf, useAccount } from "./account";
import { Secret } from "./Secret";
import { Tokens } from "./Tokens";

export default function AccountPage() {
  const user = useAccount()?.user;
  const [making, setMaking] = useState(false);
  const link = useAction(() => body(api.POST("/api/v1/sign-ins")));
  const signOut = useAction(async () => {
    await api.DELETE("/api/v1/account/token");
    forgetUser();
    token.set(null);
    location.assign("/");
  });
  if (!user) return null;
  const groups = user.groups.length ? `In ${user.groups.join(", ")}` : "";
  return (
    <>
      <Section title="Account">
        <div className="listing">
          <Entry
            title={nameOf(user)}
            detail={[user.name && user.email, user.admin ? "Admin" : "Member", groups].filter(Boolean).join(" · ")}
          >
            <Button small icon={LogOut} busy={signOut.isPending} onClick={() => signOut.mutate()}>
              Sign out
            </Button>
          </Entry>
        </div>
      </Section>
      <Section
        title="API tokens"
        about="For scripts and the command line. Each can do all that you can."
        action={
          <Button icon={Plus} onClick={() => setMaking(true)}>
            New token
          </Button>
        }
      >
        <Tokens label="API tokens" none="No tokens." only={({ browser }) => !browser} />
      </Section>
      <Section
        title="Browsers"
        about="Where you are signed in. A link signs in another, or the desktop app."
        action={
          <Button icon={Link2} busy={link.isPending} onClick={() => link.mutate()}>
            Make a link
          </Button>
        }
      >
        <Tokens label="Browsers" none="No browsers." only={({ browser }) => browser} />
      </Section>
      {making && <NewToken onClose={() => setMaking(false)} />}
      {link.data && (
        <Secret
          title="Sign in elsewhere"
          about="It works once, within ten minutes. Whoever opens it is signed in as you, for as long as this browser is."
          what="the link"
          text={`${location.origin}/#sign-in=${link.data.code}`}
          onClose={link.reset}
        />
      )}
    </>
  );
}

const lifetimes: [string, string][] = [
  ["7", "A week"],
  ["30", "30 days"],
  ["90", "90 days"],
  ["365", "A year"],
];

function NewToken({ onClose }: { onClose(): void }) {
  const [name, setName] = useState("");
  const [days, setDays] = useState("90");
  const make = useForm(() => body(api.POST("/api/v1/tokens", { body: { name, days: Number(days) } })));
  if (make.data) {
    const about = `It is not shown again. Put it in TIDEBREAK_TOKEN, and run tidebreak with --server ${location.origin}.`;
    return (
      <Secret title="Copy your token now" about={about} what="the token" text={make.data.secret} onClose={onClose} />
    );
  }
  return (
    <Dialog title="New API token" onClose={onClose}>
      <Form onSubmit={() => make.mutate()}>
        <Field label="What it is for" required maxLength={200} value={name} onChange={setName} />
        <Select label="It lasts" choices={lifetimes} value={days} onChange={setDays} />
        <Failure error={make.error} />
        <Actions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" look="primary" busy={make.isPending}>
            Make it
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}
