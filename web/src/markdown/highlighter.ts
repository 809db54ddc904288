// A worker, so that no grammar is loaded or run on the page's thread.
import { common, createLowlight } from "lowlight";

const lowlight = createLowlight(common);

addEventListener("message", ({ data, ports }: MessageEvent<{ text: string; language: string }>) => {
  ports[0]?.postMessage(
    lowlight.registered(data.language) ? lowlight.highlight(data.language, data.text).children : null,
  );
});
