import { Suspense } from "react";
import { Link, Redirect } from "wouter";
import { desktop } from "../desktop/shell";
import { Header } from "../frame/Page";
import { ConnectedApps } from "../mcp/ConnectedApps";
import { useAccount } from "../team/account";
import { lazy } from "../ui/lazy";
import { Agents } from "./Agents";
import { Appearance } from "./Appearance";

const Apis = lazy(() => import("../rest/Apis"));
const Account = lazy(() => import("../team/AccountPage"));
const Users = lazy(() => import("../team/UsersPage"));
const Data = lazy(() => import("./Data"));
const Organisation = lazy(() => import("../gateway/Organisation"));
const Gateway = lazy(() => import("../gateway/GatewayPage"));
const Audit = lazy(() => import("../team/AuditPage"));
const Desktop = lazy(() => import("../desktop/Desktop"));
const CheckUp = lazy(() => import("./CheckUp"));
const Instructions = lazy(() => import("./Instructions"));
const Models = lazy(() => import("./Models"));
const Permissions = lazy(() => import("./Permissions"));
const WebSearch = lazy(() => import("./WebSearch"));

const AllConnectedApps = () => (
  <Suspense>
    <Apis />
    <ConnectedApps />
  </Suspense>
);

const allPages = [
  { path: "models", name: "Models", View: Models },
  { path: "agents", name: "Agents", View: Agents },
  { path: "instructions", name: "Instructions", View: Instructions },
  { path: "permissions", name: "Permissions", View: Permissions },
  { path: "connected-apps", name: "Connected apps", View: AllConnectedApps },
  { path: "web-search", name: "Web search", View: WebSearch },
  { path: "organisation", name: "Organisation", View: Organisation },
  { path: "appearance", name: "Appearance", View: Appearance },
  { path: "data", name: "Data", View: Data },
  { path: "desktop", name: "Desktop", View: Desktop },
  { path: "check-up", name: "Check-up", View: CheckUp },
  { path: "account", name: "Account", View: Account },
  { path: "users", name: "Users", View: Users },
  { path: "gateway", name: "Gateway", View: Gateway },
  { path: "audit", name: "Audit log", View: Audit },
];

export function useSettingsPages() {
  const account = useAccount();
  const runsTeam = account?.team && account.user.admin;
  const hidden: Record<string, boolean> = {
    desktop: !desktop || !!desktop.remote,
    account: !account?.team,
    users: !runsTeam,
    gateway: !runsTeam,
    audit: !runsTeam,
  };
  return allPages.filter((page) => !hidden[page.path]);
}

/** On a narrow screen the list is a row that scrolls. */
const reveal = (link: HTMLElement | null) => void link?.scrollIntoView({ block: "nearest", inline: "center" });

export function Settings({ path }: { path: string | undefined }) {
  const [pages, account] = [useSettingsPages(), useAccount()];
  const current = pages.find((page) => page.path === path);
  if (!current) return account && <Redirect to="/settings/models" replace />;
  return (
    <div className="@container flex min-w-0 flex-1 flex-col">
      <Header title="Settings" />
      <div className="flex min-h-0 flex-1 flex-col @2xl:flex-row">
        <nav
          aria-label="Settings"
          className="flex shrink-0 gap-0.5 overflow-auto border-b p-2 whitespace-nowrap @2xl:w-44 @2xl:flex-col @2xl:border-b-0 @2xl:pt-4 @2xl:pl-3"
        >
          {pages.map((page) => (
            <Link
              key={page.path}
              ref={page === current ? reveal : undefined}
              href={`/settings/${page.path}`}
              aria-current={page === current ? "page" : undefined}
              className={`rounded-lg px-2.5 py-1.5 font-medium -outline-offset-2 ${page === current ? "bg-hover" : "text-muted hover:text-ink"}`}
            >
              {page.name}
            </Link>
          ))}
        </nav>
        <div key={current.path} className="relative min-w-0 flex-1 overflow-y-auto [scrollbar-gutter:stable]">
          <div className="column flex flex-col gap-9 pt-5 pb-16">
            <Suspense>
              <current.View />
            </Suspense>
          </div>
        </div>
      </div>
    </div>
  );
}
