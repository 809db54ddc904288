import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { text } from "node:stream/consumers";
import { createServer as createTLSServer, type Server } from "node:tls";
import Provider from "oidc-provider";
import { bin, firstMatch, Tidebreak } from "./tidebreak";

const accounts = {
  admin: { email: "admin@example.com", name: "Admin", groups: ["staff", "platform"] },
  member: { email: "member@example.com", name: "Member", groups: ["staff"] },
  outsider: { email: "outsider@example.org", name: "Outsider", groups: [] },
};

export type Account = keyof typeof accounts;

/** Two nodes behind a proxy that serves TLS and takes them in turn, and a real OpenID provider. */
export class Organisation {
  app = new Tidebreak({ postgres: true });
  url = "";
  certificate = join(this.app.home, "cert.pem");
  private nodes: ChildProcess[] = [];
  private identity = createServer();
  private proxy?: Server;

  /** The browser takes the default name for loopback, and Tidebreak for any other host. Only a browser can find it. */
  async start(host = "tidebreak.localhost", env = {}) {
    await this.app.prepare();
    const ports: number[] = [];
    await this.startProxy(host, ports);
    Object.assign(this.app.env, env, {
      TIDEBREAK_OPENAI_COMPATIBLE_BASE_URL: this.app.modelURL,
      TIDEBREAK_PUBLIC_URL: this.url,
      TIDEBREAK_TRUSTED_PROXIES: "127.0.0.1",
      TIDEBREAK_OIDC_ISSUER: await this.startIdentity(),
      TIDEBREAK_OIDC_CLIENT_ID: "tidebreak",
      TIDEBREAK_OIDC_CLIENT_SECRET: "client-secret",
      TIDEBREAK_OIDC_SCOPES: "groups",
      TIDEBREAK_OIDC_ALLOW: "group:staff",
      TIDEBREAK_OIDC_ADMINS: "group:platform",
    });
    while (ports.length < 2) {
      const node = spawn(bin("tidebreak"), ["serve", "--listen", "127.0.0.1:0"], { env: this.app.env });
      this.nodes.push(node);
      this.app.url = await firstMatch(node.stderr, /(?<=listens at )\S+/);
      node.stderr.resume();
      ports.push(Number(new URL(this.app.url).port));
    }
  }

  private async startProxy(host: string, ports: number[]) {
    const [key, cert] = [join(this.app.home, "key.pem"), this.certificate];
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${host} -addext subjectAltName=DNS:${host}`;
    execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "pipe" });
    let turn = 0;
    this.proxy = createTLSServer({ key: readFileSync(key), cert: readFileSync(cert) }, (socket) =>
      pipeline(socket, connect(ports[turn++ % ports.length], "127.0.0.1"), socket, () => socket.destroy()),
    );
    await once(this.proxy.listen(0, "127.0.0.1"), "listening");
    this.url = `https://${host}:${this.proxy.address().port}`;
  }

  private async startIdentity() {
    await once(this.identity.listen(0, "127.0.0.1"), "listening");
    const issuer = `http://127.0.0.1:${this.identity.address().port}`;
    const provider = new Provider(issuer, {
      clients: [
        { client_id: "tidebreak", client_secret: "client-secret", redirect_uris: [`${this.url}/sign-in/return`] },
      ],
      claims: { email: ["email", "email_verified"], profile: ["name"], groups: ["groups"] },
      pkce: { required: () => true },
      features: { devInteractions: { enabled: false } }, // Their pages load a font from the Internet.
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, email_verified: true, ...accounts[sub] }) }),
    });
    const answer = provider.callback();
    this.identity.on("request", async (request, response) => {
      if (!request.url.startsWith("/interaction/")) return answer(request, response);
      if (request.method === "GET") {
        const buttons = [...Object.keys(accounts), "cancel"].map((id) => `<button name=id value=${id}>${id}</button>`);
        return response.setHeader("Content-Type", "text/html").end(`<form method=post>${buttons.join("")}</form>`);
      }
      const accountId = new URLSearchParams(await text(request)).get("id");
      if (accountId === "cancel") return provider.interactionFinished(request, response, { error: "access_denied" });
      const grant = new provider.Grant({ accountId, clientId: "tidebreak" });
      grant.addOIDCScope("openid email profile groups");
      const result = { login: { accountId }, consent: { grantId: await grant.save() } };
      await provider.interactionFinished(request, response, result);
    });
    return issuer;
  }

  killNodes = () => Promise.all(this.nodes.splice(0).map((node) => node.kill("SIGKILL") && once(node, "exit")));

  async close() {
    await this.killNodes();
    this.proxy?.close();
    this.identity.close().closeAllConnections();
    await this.app.close();
  }
}
