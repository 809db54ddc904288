import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { bin, firstMatch, Tidebreak } from "../tidebreak";

// Each server is also given a socket file, which is the only way in.
const inside = `
  forward() { socat "UNIX-LISTEN:$HOME/$1,fork" "TCP:$2"; }
  forward tidebreak.sock 127.0.0.1:7460 &
  "$2" | { read -r url; echo "$url"; host=\${url#http://}; forward provider.sock "\${host%%/*}"; } &
  "$1" serve --listen 127.0.0.1:7460`;

/** A Tidebreak and an MCP server behind OAuth, on a network of their own: its loopback ports are not this machine's. */
export class Elsewhere extends Tidebreak {
  protectedURL = "";
  private tunnel = createServer((near) => {
    const far = connect(join(this.home, "tidebreak.sock"));
    far.on("error", () => near.destroy());
    near.on("error", () => far.destroy());
    near.pipe(far).pipe(near);
  });

  async start() {
    const apart = ["--dev-bind", "/", "/", "--unshare-net", "--unshare-pid", "--die-with-parent"];
    const server: ChildProcess = spawn(
      "bwrap",
      [...apart, "sh", "-c", inside, "sh", bin("tidebreak"), bin("oauthserver")],
      { env: this.env },
    );
    this.server = server;
    this.protectedURL = await firstMatch(server.stdout, /http\S+/);
    const signIn = await firstMatch(server.stderr, /#sign-in=\w+/);
    await once(this.tunnel.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.tunnel.address().port}`;
    this.link = `${this.url}/${signIn}`;
  }

  /** Visits the provider's sign-in page, and returns where that sends a browser. */
  async authorize(page: string) {
    const curl = ["-sS", "-o", "/dev/null", "-w", "%{redirect_url}", "--unix-socket", join(this.home, "provider.sock")];
    return (await promisify(execFile)("curl", [...curl, page])).stdout;
  }

  async close() {
    this.tunnel.close();
    await super.close();
  }
}
