import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const tools = [
  { name: "list_issues", description: "Lists the open issues.", inputSchema: { type: "object" } },
  {
    name: "triage_issue",
    description: "Labels an issue, and leaves a comment.",
    inputSchema: {
      type: "object",
      properties: { number: { type: "integer" }, label: { type: "string" }, comment: { type: "string" } },
      required: ["number", "label"],
    },
  },
];

const document = (url: string) => `openapi: 3.0.3
info: {title: Tracker, version: "1"}
servers: [{url: "${url}"}]
components: {securitySchemes: {token: {type: http, scheme: bearer}}}
paths:
  /issues:
    get: {operationId: listIssues, summary: List the open issues}
  /issues/{number}/review:
    post:
      operationId: reviewIssue
      summary: Mark an issue as reviewed
      parameters: [{name: number, in: path, required: true, schema: {type: integer}}]
`;

/** Thirty issues, over MCP and over REST. It takes any token, and notes whose each review is. */
export class Tracker {
  url = "";
  issues = Array.from({ length: 30 }, (_, i) => ({
    number: i + 1,
    title: `${["Export", "Search", "Sign-in"][i % 3]} fails in case ${i + 1}`,
    label: "",
    reviewer: "",
  }));
  private server = createServer((request, response) => this.answer(request, response));

  async start() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.server.address().port}`;
  }

  close = () => this.server.close().closeAllConnections();

  private answer(request: IncomingMessage, response: ServerResponse) {
    if (request.url === "/mcp") return this.answerMCP(request, response);
    if (request.url === "/openapi.yaml") return response.end(document(this.url));
    const reviewed = this.issues.find(({ number }) => request.url === `/issues/${number}/review`);
    if (reviewed) reviewed.reviewer = request.headers.authorization;
    const open = this.issues.filter(({ reviewer }) => !reviewer);
    response.setHeader("Content-Type", "application/json").end(JSON.stringify(open));
  }

  private async answerMCP(request: IncomingMessage, response: ServerResponse) {
    if (request.method !== "POST") return response.writeHead(405).end();
    const server = new Server({ name: "tracker", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
    server.setRequestHandler(CallToolRequestSchema, ({ params: { arguments: given } }) => {
      const issue = this.issues.find(({ number }) => number === given?.number);
      if (issue) issue.label = String(given.label);
      return { content: [{ type: "text", text: JSON.stringify(issue ?? this.issues) }] };
    });
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    await server.connect(transport);
    await transport.handleRequest(request, response, await json(request));
  }
}
