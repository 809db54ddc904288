import { useEffect, useRef } from "react";
import { api } from "../api/client";
import { useSettings } from "../api/queries";

export const browserZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Tells the server the user's zone, for the agent's schedules. Only once, or two browsers would take turns for ever. */
export function useBrowserZone() {
  const settings = useSettings().data;
  const told = useRef(false);
  useEffect(() => {
    if (!settings || told.current) return;
    told.current = true;
    if (settings.browser_zone === browserZone()) return;
    api.PATCH("/api/v1/settings", { body: { browser_zone: browserZone() } }).catch(() => {}); // Every schedule shows its zone anyway.
  }, [settings]);
}
