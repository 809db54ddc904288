import { CircleStop, type LucideIcon, RotateCw, ShieldAlert } from "lucide-react";
import { type CSSProperties, type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { appsStoppedAt, watchApp } from "../desktop/shell";
import { Button, Spinner } from "../ui/Button";
import { Sentence } from "../ui/Notice";
import { useStored } from "../ui/stored";
import { meter } from "./meter";
import { probeBrowser, type Verdict } from "./probe";

export { currentTheme, followLook } from "./look";
export { useQuestions } from "./Questions";

export type Post = (message: unknown) => void;

interface Props {
  /** What "run anyway" is remembered by. */
  id: string;
  title: string;
  /** Gives the frame's URL. It is called only once the browser has passed, and again for each restart. */
  open(): Promise<string>;
  onMessage(data: unknown, post: Post): void;
  /** Told why the frame was stopped for what it did. */
  onStop?(reason: string): void;
  /** Recognises the message with which each of the frame's own pages starts. Without it, any second page stops the frame. */
  isGreeting?(data: unknown): boolean;
  /** Gives the frame's `window.name`, which it can read before its first paint. */
  windowName?(): string;
  className?: string;
  style?: CSSProperties;
}

/** Untrusted content, in a frame that can reach nothing but `onMessage`. */
export function Contained({ id, className = "", style, ...frame }: Props) {
  const [verdict, setVerdict] = useState<Verdict>();
  const [anyway, setAnyway] = useStored(`run-anyway/${id}`, false);
  const [stopped, setStopped] = useState(() =>
    appsStoppedAt.get() === location.pathname
      ? { title: `${frame.title} was closed`, reason: "You closed the apps on this page." }
      : undefined,
  );
  useEffect(() => {
    if (!verdict) probeBrowser().then(setVerdict);
  }, [verdict]);

  return (
    <div className={`flex min-h-0 flex-col ${className}`} style={style}>
      {!verdict ? (
        <Starting />
      ) : verdict !== "holds" && !anyway ? (
        <Gate
          verdict={verdict}
          title={frame.title}
          onRetry={() => setVerdict(undefined)}
          onRun={() => setAnyway(true)}
        />
      ) : stopped ? (
        <Halted icon={CircleStop} title={stopped.title}>
          <p role="alert">
            <Sentence text={stopped.reason} />
          </p>
          <Button
            icon={RotateCw}
            className="mt-2"
            onClick={() => {
              appsStoppedAt.set(undefined);
              setStopped(undefined);
            }}
          >
            Start again
          </Button>
        </Halted>
      ) : (
        <>
          {verdict !== "holds" && (
            <div className="flex items-center gap-2 bg-warn-soft py-1 pr-1 pl-3 text-[0.8125rem]">
              <ShieldAlert className="text-warn" />
              <p className="flex-1">This browser may let the app send data out.</p>
              <Button small look="quiet" onClick={() => setAnyway(false)}>
                Stop running it
              </Button>
            </div>
          )}
          <Frame
            {...frame}
            onFail={(reason) => setStopped({ title: `${frame.title} didn't start`, reason })}
            onStop={(reason) => {
              setStopped({ title: `${frame.title} was stopped`, reason });
              frame.onStop?.(reason);
            }}
          />
        </>
      )}
    </div>
  );
}

type FrameProps = Omit<Props, "id"> & { onFail(reason: string): void; onStop(reason: string): void };

function Frame(props: FrameProps) {
  const [page, setPage] = useState<{ src: string; name?: string }>();
  const element = useRef<HTMLIFrameElement>(null);
  const latest = useEffectEvent(() => props);
  useEffect(watchApp, []);

  useEffect(() => {
    latest()
      .open()
      .then(
        (src) => setPage({ src, name: latest().windowName?.() }),
        (error: Error) => latest().onFail(error.message),
      );
  }, []);

  const loads = useRef({ any: false, greeted: false, doubt: 0 });
  function onLoad() {
    const { any, greeted } = loads.current;
    const stop = () => props.onStop("It tried to go to another page. It can show only its own.");
    // A greeting may be overtaken by its page's load event.
    const doubt = any && !greeted ? setTimeout(stop, props.isGreeting ? 1000 : 0) : 0;
    clearTimeout(loads.current.doubt);
    loads.current = { any: true, greeted: false, doubt };
  }

  useEffect(() => {
    const count = meter();
    // The frame's origin is opaque, so "*" is the only way to address it. It can hold none but its own pages.
    const post: Post = (message) => element.current?.contentWindow?.postMessage(message, "*");
    function hear(data: unknown) {
      if (latest().isGreeting?.(data)) {
        clearTimeout(loads.current.doubt);
        loads.current = { ...loads.current, greeted: !loads.current.doubt, doubt: 0 };
      }
      latest().onMessage(data, post);
    }
    function listen(event: MessageEvent) {
      const own = element.current?.contentWindow;
      if (!own || !isWithin(event.source as Window | null, own)) return;
      // What a frame inside it sends is counted, and not heard.
      const excess = count(event, () => event.source === own && hear(event.data));
      if (!excess) return;
      removeEventListener("message", listen);
      latest().onStop(excess);
    }
    addEventListener("message", listen);
    return () => {
      removeEventListener("message", listen);
      clearTimeout(loads.current.doubt);
    };
  }, []);

  if (!page) return <Starting />;
  return (
    <iframe
      ref={element}
      title={props.title}
      {...page}
      sandbox="allow-scripts allow-forms"
      allow="clipboard-write *"
      referrerPolicy="no-referrer"
      onLoad={onLoad}
      className="min-h-0 w-full flex-1"
    />
  );
}

function isWithin(source: Window | null, frame: Window) {
  while (source && source !== frame && source !== source.parent) source = source.parent;
  return source === frame;
}

const Starting = () => (
  <div role="status" aria-label="Starting" className="m-auto p-6 text-muted">
    <Spinner />
  </div>
);

function Gate(props: { verdict: Verdict; title: string; onRetry(): void; onRun(): void }) {
  return (
    <Halted icon={ShieldAlert} title={`${props.title} didn't start in this browser`}>
      <p>
        {props.verdict === "leaks" ? (
          <Sentence text="This browser doesn't enforce `Connection-Allowlist`, so an app could send out what it reads. Firefox, for one, connects to a link's address before anyone clicks it." />
        ) : (
          "Tidebreak couldn't test whether this browser keeps apps off the network."
        )}{" "}
        Open Tidebreak in Chrome, Edge or Chromium, version 152 or later.
      </p>
      <div className="mt-2 flex flex-wrap justify-center gap-2">
        {props.verdict === "unknown" && <Button onClick={props.onRetry}>Test again</Button>}
        <Button onClick={props.onRun}>Run this app anyway</Button>
      </div>
    </Halted>
  );
}

function Halted({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children: ReactNode }) {
  return (
    <div className="flex min-h-0 flex-1 overflow-y-auto">
      <div className="m-auto flex max-w-md flex-col items-center gap-2 p-6 text-center wrap-anywhere text-muted">
        <span className="mb-1 rounded-full bg-warn-soft p-3 text-warn">
          <Icon className="size-5" />
        </span>
        <p className="text-base font-semibold text-ink">{title}</p>
        {children}
      </div>
    </div>
  );
}
