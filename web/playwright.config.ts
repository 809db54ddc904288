import { defineConfig } from "@playwright/test";

/** These store the most. The others meet PostgreSQL among the slow suites. */
const storing = "agents apps cards fork history usage".split(" ").map((name) => `${name}.spec.ts`);

export default defineConfig<object, { postgres: boolean }>({
  testDir: "tests",
  globalSetup: "./tests/build.ts",
  fullyParallel: true,
  forbidOnly: true,
  workers: 2,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  reporter: "list",
  use: {
    // scripts/with-chromium finds or installs it.
    launchOptions: { executablePath: process.env.CHROMIUM },
    viewport: { width: 1280, height: 800 },
    // A colour that is on its way to another would fail the check of contrast.
    contextOptions: { reducedMotion: "reduce" },
    actionTimeout: 15_000,
    screenshot: "only-on-failure",
  },
  projects: [
    { name: "app", testMatch: "*.spec.ts" },
    // scripts/with-postgres gives these two a server. The team's tests bring their own database.
    { name: "postgres", testMatch: storing, use: { postgres: true } },
    {
      name: "postgres-rest",
      testMatch: "*.spec.ts",
      // In the last two, the app is a laptop, which has no PostgreSQL.
      testIgnore: [...storing, "team.spec.ts", "gateway.spec.ts", "jobs.spec.ts"],
      use: { postgres: true },
    },
    // scripts/with-firefox finds or installs it.
    { name: "firefox", testMatch: "containment.spec.ts", use: { browserName: "firefox" } },
    // scripts/with-desktop gives it a display, which one test has at a time.
    { name: "desktop", testMatch: "*.desktop.ts", workers: 1, timeout: 180_000 },
    { name: "bench", testMatch: "*.bench.ts", workers: 1, timeout: 600_000 },
  ],
});
