import { MapPinOff } from "lucide-react";
import { Suspense, useEffect, useLayoutEffect } from "react";
import { Route, Switch, useLocation } from "wouter";
import { outage } from "../api/client";
import { connectionLost, stayConnected } from "../api/live";
import { Archived } from "../chat/Archived";
import { ChatDialogs } from "../chat/ChatMenu";
import { ChatPage } from "../chat/ChatPage";
import { NewChat } from "../chat/NewChat";
import { desktop } from "../desktop/shell";
import { useNotifications } from "../inbox/attention";
import { Inbox } from "../inbox/Inbox";
import { useBrowserZone } from "../schedules/zone";
import { Settings } from "../settings/Settings";
import { useOwnDrafts } from "../team/account";
import { Spinner } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { lazy } from "../ui/lazy";
import { Empty } from "../ui/Notice";
import { useValue } from "../ui/stored";
import { Toasts } from "../ui/Toasts";
import { ignoreSecondClick, keepFocus } from "./habits";
import { drawerOpen, Page } from "./Page";
import { onShortcut, Palette, paletteOpen } from "./Palette";
import { Sidebar } from "./Sidebar";

const Library = lazy(() => import("../apps/Library"));
const AppPage = lazy(() => import("../apps/AppPage"));
const ActivityPage = lazy(() => import("../activity/ActivityPage"));
const Callback = lazy(() => import("../welcome/Callback"));
const Authorize = lazy(() => import("../gateway/Authorize"));
const Machine = lazy(() => import("../desktop/Machine"));
const UsagePage = lazy(() => import("../usage/UsagePage"));
const ScheduleList = lazy(() => import("../schedules/List"));
const SchedulePage = lazy(() => import("../schedules/SchedulePage"));
const ProjectList = lazy(() => import("../projects/List"));
const ProjectPage = lazy(() => import("../projects/ProjectPage"));

export function App() {
  const [path, navigate] = useLocation();
  const why = useValue(outage);
  useEffect(stayConnected, []);
  useEffect(keepFocus, []);
  useNotifications();
  useOwnDrafts();
  useBrowserZone();
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => onShortcut(event, navigate);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, [navigate]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: Going anywhere closes the drawer.
  useEffect(() => drawerOpen.set(false), [path]);

  return (
    <div className="flex h-dvh flex-col" onClickCapture={ignoreSecondClick}>
      <a href="#main" className="floating absolute top-2 left-2 px-3 py-2 not-focus:sr-only">
        Skip to the content
      </a>
      <Suspense>{(desktop?.remote || desktop?.borrowed) && <Machine />}</Suspense>
      <div role="status">
        {useValue(connectionLost) && (
          <p className="flex items-center justify-center gap-2 bg-warn-soft px-4 py-2 text-warn">
            <Spinner />
            Reconnecting to Tidebreak. {why || "Nothing is lost."}
          </p>
        )}
      </div>
      <div className="flex min-h-0 flex-1">
        <div className="flex w-64 shrink-0 flex-col border-r max-md:hidden">
          <Sidebar />
        </div>
        <main id="main" tabIndex={-1} className="flex min-w-0 flex-1 outline-none">
          <Switch>
            <Route path="/" component={NewChat} />
            <Route path="/chats/:id">{({ id }) => <ChatPage key={id} id={id} />}</Route>
            <Route path="/inbox" component={Inbox} />
            <Route path="/apps/:id?">
              {({ id }) => <Suspense>{id ? <AppPage key={id} id={id} /> : <Library />}</Suspense>}
            </Route>
            <Route path="/schedules/:id?">
              {({ id }) => <Suspense>{id ? <SchedulePage key={id} id={id} /> : <ScheduleList />}</Suspense>}
            </Route>
            <Route path="/projects/:id?">
              {({ id }) => <Suspense>{id ? <ProjectPage key={id} id={id} /> : <ProjectList />}</Suspense>}
            </Route>
            <Route path="/activity">
              <Suspense>
                <ActivityPage />
              </Suspense>
            </Route>
            <Route path="/usage">
              <Suspense>
                <UsagePage />
              </Suspense>
            </Route>
            <Route path="/callback">
              <Suspense>
                <Callback />
              </Suspense>
            </Route>
            <Route path="/authorize">
              <Suspense>
                <Authorize />
              </Suspense>
            </Route>
            <Route path="/archived" component={Archived} />
            <Route path="/settings/:page?">{({ page }) => <Settings path={page} />}</Route>
            <Route>
              <Page title="No such page">
                <Empty icon={MapPinOff} title="There is nothing at this address">
                  Choose a place from the sidebar.
                </Empty>
              </Page>
            </Route>
          </Switch>
        </main>
      </div>
      {useValue(drawerOpen) && (
        <Dialog
          title="Sidebar"
          onClose={() => drawerOpen.set(false)}
          place="inset-y-0 left-0 z-50 w-72 max-w-[85vw] shadow-float outline-none"
        >
          <Sidebar />
        </Dialog>
      )}
      {useValue(paletteOpen) && <Palette />}
      <ChatDialogs />
      <Toasts />
    </div>
  );
}
