import { useEffect, useEffectEvent, useState } from "react";
import type { Dropped } from "../desktop/dropped";

/** Takes files that are dropped anywhere in the window, and says whether some are being dragged over it. */
export function useDrop(onFile: (file: File) => void) {
  const [dragging, setDragging] = useState(false);
  const take = useEffectEvent(onFile);
  useEffect(() => {
    const listening = new AbortController();
    const listen = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault(); // Or the browser would leave the app to show the file.
      setDragging(event.type === "dragover");
      if (event.type === "drop") for (const file of event.dataTransfer.files) take(file);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, listen, listening);
    const hear = async ({ detail: { event, value } }: WindowEventMap["desktop"]) => {
      if (event === "dropped") await (await import("../desktop/dropped")).takeDropped(value as Dropped[], take);
    };
    addEventListener("desktop", hear, listening);
    return () => listening.abort();
  }, []);
  return dragging;
}
