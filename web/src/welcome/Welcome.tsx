import { Link } from "wouter";
import { Page } from "../frame/Page";
import { Connect } from "../settings/Connect";
import { TourButton } from "./TourButton";

/** The first run, until a provider is set up. */
export default function Welcome() {
  return (
    <Page title="Welcome" quiet>
      <div className="mx-auto flex max-w-lg flex-col gap-6 pt-[4dvh]">
        <div className="flex flex-col items-center gap-2 text-center">
          <img src="/icon.svg" alt="" className="mb-2 size-11" />
          <h2 className="text-[1.75rem] font-semibold tracking-tight">Welcome to Tidebreak</h2>
          <p className="text-[0.9375rem] text-muted">
            An agent that works on your files, and asks before it changes them. Connect a model to begin.
          </p>
        </div>
        <Connect />
        <Link href="/settings/organisation" className="self-center text-muted underline">
          Use your organisation's models
        </Link>
        <div className="flex flex-wrap items-center justify-center gap-3 text-center text-muted *:last:text-ink">
          <span>No model yet? See how it works with a scripted one.</span>
          <TourButton />
        </div>
      </div>
    </Page>
  );
}
