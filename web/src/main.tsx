import { QueryClientProvider } from "@tanstack/react-query";
import { Suspense } from "react";
import { createRoot } from "react-dom/client";
import { signIn, token } from "./api/client";
import { queries } from "./api/queries";
import { greetShell } from "./desktop/shell";
import { App } from "./frame/App";
import { followAppearance } from "./settings/Appearance";
import { lazy } from "./ui/lazy";
import { useValue } from "./ui/stored";
import "./styles.css";

const SignIn = lazy(() => import("./team/SignIn"));
const Return = lazy(async () => ({ default: (await import("./team/SignIn")).Return }));
const isReturning = location.pathname === "/sign-in/return";

// What was fetched with one token is not for the holder of the next.
let fetchedWith = token.get();
token.subscribe(() => {
  if (fetchedWith && fetchedWith !== token.get()) queries.getQueryCache().clear();
  fetchedWith = token.get();
});

function Root({ linkWasUsed }: { linkWasUsed: boolean }) {
  const signedIn = useValue(token);
  return (
    <QueryClientProvider client={queries}>
      {signedIn && !isReturning ? (
        <App key={signedIn} />
      ) : (
        <Suspense>{isReturning ? <Return /> : <SignIn linkWasUsed={linkWasUsed} />}</Suspense>
      )}
    </QueryClientProvider>
  );
}

followAppearance();
const root = createRoot(document.getElementById("root") as HTMLElement);
const greeted = greetShell();
async function start() {
  const [link] = await Promise.all([signIn(), greeted]);
  root.render(<Root linkWasUsed={link === "used"} />);
}
start();
// Pasting a link into a tab that is already here changes only the fragment.
addEventListener("hashchange", start);
