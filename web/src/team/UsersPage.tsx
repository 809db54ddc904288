import { Ban, Ellipsis, KeyRound, Plus, ShieldCheck, ShieldOff, UserCheck } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { useAction, useForm, useList } from "../api/queries";
import type { Wire } from "../api/types";
import { Entry, None, Section } from "../settings/Section";
import { Button } from "../ui/Button";
import { Actions, Confirm, Dialog } from "../ui/Dialog";
import { Field, Form, Radios } from "../ui/Form";
import { Menu, MenuItem } from "../ui/Menu";
import { Failure } from "../ui/Notice";
import { nameOf, useAccount } from "./account";
import { Tokens } from "./Tokens";

const shown = 100;
const adminsMay = "Can run programs on the server, use its folders, keys and networks, and manage users.";

export default function UsersPage() {
  const { data: users, error } = useList("users", () => api.GET("/api/v1/users"));
  const [adding, setAdding] = useState(false);
  const [sought, setSought] = useState("");
  const found = users?.filter(({ name, email, groups }) =>
    [name, email, ...groups].join(" ").toLowerCase().includes(sought.trim().toLowerCase()),
  );
  return (
    <Section
      title="Users"
      about="Each sees only their own chats, apps and secrets."
      action={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Add a user
        </Button>
      }
    >
      <Failure error={error} />
      {users && users.length > 8 && (
        <Field label="Find by name, address or group" type="search" value={sought} onChange={setSought} />
      )}
      {found?.length === 0 && <None>{sought ? "Nobody matches." : "No users yet."}</None>}
      <ul aria-label="Users" className="listing empty:hidden">
        {found?.slice(0, shown).map((user) => (
          <UserLine key={user.id} user={user} />
        ))}
      </ul>
      {found && found.length > shown && <p className="text-muted">Search to see the other {found.length - shown}.</p>}
      {adding && <AddUser onClose={() => setAdding(false)} />}
    </Section>
  );
}

const changes = {
  promote: { action: "Make admin", icon: ShieldCheck, body: { admin: true }, effect: adminsMay },
  demote: {
    action: "Make member",
    icon: ShieldOff,
    body: { admin: false },
    effect:
      "Their turns stop, and they lose the server's folders, programs and keys. If the server's settings name them as an admin, their next sign-in undoes this.",
  },
  disable: {
    action: "Disable",
    icon: Ban,
    body: { disabled: true },
    effect: "They are signed out, their tokens are revoked and their turns stop. Their work is kept.",
  },
  enable: { action: "Enable", icon: UserCheck, body: { disabled: false }, effect: "They can sign in again." },
};

function UserLine({ user }: { user: Wire["User"] }) {
  const isSelf = useAccount()?.user.id === user.id;
  const [asked, setAsked] = useState<keyof typeof changes | "tokens">();
  const close = () => setAsked(undefined);
  const change = useAction((body: Wire["UserChange"]) =>
    api.PATCH("/api/v1/users/{user}", { params: { path: { user: user.id } }, body }),
  );
  const offered = [user.admin ? "demote" : "promote", user.disabled ? "enable" : "disable"] as const;
  return (
    <li aria-label={user.email}>
      <Entry
        title={isSelf ? `${nameOf(user)} (you)` : nameOf(user)}
        detail={[user.name && user.email, user.groups.join(", ")].filter(Boolean).join(" · ")}
      >
        <span className={user.disabled ? "text-warn" : "text-muted"}>
          {user.disabled ? "Disabled" : user.admin ? "Admin" : "Member"}
        </span>
        <Menu align="end" trigger={<Button small look="quiet" icon={Ellipsis} label={`Manage ${user.email}`} />}>
          <MenuItem icon={KeyRound} onSelect={() => setAsked("tokens")}>
            Tokens and browsers
          </MenuItem>
          {!isSelf &&
            offered.map((name) => (
              <MenuItem key={name} icon={changes[name].icon} onSelect={() => setAsked(name)}>
                {changes[name].action}
              </MenuItem>
            ))}
        </Menu>
      </Entry>
      {asked === "tokens" ? (
        <Dialog title={`Tokens of ${user.email}`} onClose={close}>
          <Tokens label="Tokens" none="No tokens, and no browser is signed in." user={user.id} />
        </Dialog>
      ) : (
        asked && (
          <Confirm
            title={`${changes[asked].action}: ${user.email}?`}
            action={changes[asked].action}
            busy={change.isPending}
            onConfirm={() => change.mutate(changes[asked].body, { onSuccess: close })}
            onClose={close}
          >
            {changes[asked].effect}
          </Confirm>
        )
      )}
    </li>
  );
}

const roles = [
  { value: "member", name: "Member", about: "Works in their chats' own workspaces, and on the public Internet." },
  { value: "admin", name: "Admin", about: adminsMay },
];

function AddUser({ onClose }: { onClose(): void }) {
  const [email, setEmail] = useState("");
  const [role, setRole] = useState("member");
  const add = useForm(() => api.POST("/api/v1/users", { body: { email, admin: role === "admin" } }));
  return (
    <Dialog title="Add a user" onClose={onClose}>
      <Form onSubmit={() => add.mutate(undefined, { onSuccess: onClose })}>
        <Field
          label="Email address"
          type="email"
          required
          hint="They can then sign in with it. No message is sent."
          value={email}
          onChange={setEmail}
        />
        <Radios label="Role" choices={roles} value={role} onChange={setRole} />
        <Failure error={add.error} />
        <Actions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" look="primary" busy={add.isPending}>
            Add
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}
