import type { ReactNode } from "react";
import { ask, desktop } from "../desktop/shell";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";

export const Doorstep = ({ title, children }: { title: string; children: ReactNode }) => (
  <main className="mx-auto flex max-w-md flex-col items-center gap-3 px-6 pt-[22dvh] text-center">
    <img src="/icon.svg" alt="" className="mb-1 size-11" />
    <h1 className="text-2xl font-semibold tracking-tight">{title}</h1>
    {children}
  </main>
);

export const SwitchMachine = () =>
  desktop && (
    <Button onClick={() => ask("local", {})}>{desktop.remote ? "Switch to this computer" : "Sign in again"}</Button>
  );

export function SignedOut({ linkWasUsed }: { linkWasUsed: boolean }) {
  const remote = desktop?.remote;
  return (
    <Doorstep title="Sign in from your terminal">
      <p className="text-[0.9375rem] text-muted">
        {remote
          ? "Run this on the other machine. Paste the link that it prints under Machine → Attach to Another."
          : "Run this on the machine where Tidebreak is, and it opens a link that signs this browser in."}
      </p>
      <code className="my-2 rounded-lg border bg-sunken px-5 py-2.5">tidebreak</code>
      {linkWasUsed && <Notice tone="warn">That link has been used, or has expired.</Notice>}
      <SwitchMachine />
    </Doorstep>
  );
}
