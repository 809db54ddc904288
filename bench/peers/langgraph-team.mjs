// Runs turns FIRST to LAST at once in LangGraph, with each step's checkpoint committed to PostgreSQL before the next.
// It prints a line once its tables are made.
import { readFile } from "node:fs/promises";
import { tool } from "@langchain/core/tools";
import { MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { ChatOpenAI } from "@langchain/openai";
import pg from "pg";

const [database, baseURL, first, last] = process.argv.slice(2);
const pool = new pg.Pool({ connectionString: database, max: 16 });
const checkpointer = new PostgresSaver(pool);
await checkpointer.setup();

const read = tool(({ path }) => readFile(path, "utf8"), {
  name: "read_file",
  description: "Read a file.",
  schema: { type: "object", properties: { path: { type: "string" } }, required: ["path"] },
});
const model = new ChatOpenAI({ model: "mock", apiKey: "none", configuration: { baseURL } }).bindTools([read]);
const ask = async (state) => {
  const chunks = await Array.fromAsync(await model.stream(state.messages));
  return { messages: [chunks.reduce((whole, chunk) => whole.concat(chunk))] };
};
const agent = new StateGraph(MessagesAnnotation)
  .addNode("ask", ask)
  .addNode("tools", new ToolNode([read]))
  .addEdge("__start__", "ask")
  .addConditionalEdges("ask", toolsCondition)
  .addEdge("tools", "ask")
  .compile({ checkpointer });

console.log("ready");
const turns = [];
for (let turn = Number(first); turn <= Number(last); turn++) {
  const options = { configurable: { thread_id: `${turn}` }, durability: "sync", recursionLimit: 1000 };
  turns.push(agent.invoke({ messages: [{ role: "user", content: `turn#${turn}#` }] }, options));
}
await Promise.all(turns);
await pool.end();
