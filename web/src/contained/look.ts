import type { Look } from "./protocol";

const systemDark = matchMedia("(prefers-color-scheme: dark)");

/** The theme and text size that the page has now, with "match the system" settled. */
export function currentLook(): Look {
  const { theme, text } = document.documentElement.dataset;
  return {
    theme: theme === "dark" || (theme !== "light" && systemDark.matches) ? "dark" : "light",
    text: text === "large" ? "large" : "usual",
  };
}

/** Calls back when the look may have changed, until the returned function is called. */
export function followLook(listener: () => void) {
  const observer = new MutationObserver(listener);
  observer.observe(document.documentElement, { attributeFilter: ["data-theme", "data-text"] });
  systemDark.addEventListener("change", listener);
  return () => {
    observer.disconnect();
    systemDark.removeEventListener("change", listener);
  };
}

export const currentTheme = () => currentLook().theme;
