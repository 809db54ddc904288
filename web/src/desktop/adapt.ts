import { navigate } from "wouter/use-browser-location";
import { api } from "../api/client";
import { refresh } from "../api/queries";
import { base64 } from "../ui/blob";
import { toast } from "../ui/Toasts";
import { ask } from "./shell";

const report = (error: Error) => toast(error.message);

/** Makes the page behave in a window that has no tabs: whatever would open one goes to the system's browser. */
export function adapt() {
  window.open = (url = "") => {
    ask("open", { url: new URL(url, location.href).href }).catch(report);
    return null;
  };
  const follow = (event: MouseEvent) => {
    const link = event.target instanceof Element && event.target.closest("a[href]");
    if (!(link instanceof HTMLAnchorElement) || link.origin === location.origin || event.button > 1) return;
    if (!event.defaultPrevented) window.open(link.href);
    event.preventDefault();
  };
  addEventListener("click", follow);
  addEventListener("auxclick", follow);
  addEventListener("desktop", ({ detail: { event, value } }) => {
    if (event === "beat") ask("beat", {});
    if (event === "go") navigate(String(value));
    if (event === "signed-in")
      api.POST("/api/v1/oauth-callbacks", { body: { url: String(value) } }).then(() => refresh("list"), report);
  });
}

export function saveAs(blob: Blob, name: string) {
  base64(blob, name)
    .then((content) => ask("save", { path: name, content }))
    .catch(report);
}
