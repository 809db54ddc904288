import { execFileSync } from "node:child_process";

export default function build() {
  execFileSync(
    "go",
    ["build", "-o", "../bin/test/", "../cmd/tidebreak", "../e2e/scriptedmodel", "../e2e/oauthserver"],
    { stdio: "inherit" },
  );
}
